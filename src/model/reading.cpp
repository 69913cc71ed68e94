#include "model/reading.h"

namespace gputally {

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

void Reading::happened(Metric metric, LabelValues labels, std::uint64_t times) {
  happenings.push_back({series_key(metric, labels), static_cast<double>(times)});
}

}  // namespace gputally
