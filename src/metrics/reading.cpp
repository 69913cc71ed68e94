#include "metrics/reading.h"

#include <cerrno>

namespace gputally {

std::string_view cause_name(Cause cause) {
  switch (cause) {
    case Cause::unsupported: return "unsupported";
    case Cause::denied: return "denied";
    case Cause::garbled: return "garbled";
    case Cause::no_library: return "no_library";
    case Cause::no_driver: return "no_driver";
    case Cause::version_mismatch: return "version_mismatch";
    case Cause::failed: break;
  }
  return "failed";
}

Cause cause_of(std::error_code error) {
  switch (error.value()) {
    case ENOENT:
    case EOPNOTSUPP:
    case EINVAL:
    case ENODATA: return Cause::unsupported;
    case EACCES:
    case EPERM: return Cause::denied;
    default: return Cause::failed;
  }
}

std::string Note::sentence() const {
  return "cannot read " + what + " (" + std::string(cause_name(cause)) + "): " + detail +
         (cure.empty() ? "" : "; " + cure);
}

void Reading::gauge(Metric metric, LabelValues labels, std::optional<double> value) {
  if (value) gauges.push_back({series_key(metric, labels), *value});
}

void Reading::counter(Metric metric, LabelValues labels, std::optional<std::uint64_t> raw,
                      const CounterRule& rule) {
  if (raw) counters.push_back({series_key(metric, labels), {*raw, rule}});
}

void Reading::level(Metric metric, LabelValues labels, std::optional<double> per_second) {
  if (per_second) levels.push_back({series_key(metric, labels), *per_second});
}

void Reading::count(Metric metric, LabelValues labels, std::optional<std::uint64_t> events) {
  if (events) counts.push_back({series_key(metric, labels), static_cast<double>(*events)});
}

}  // namespace gputally
