#include "collectors/drm/perf_event.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/text.h"

namespace gputally::drm {

std::optional<Pmu> Pmu::find(const Roots& roots, std::string_view name) {
  const Path folder = roots.sysfs / "bus/event_source/devices" / name;
  const auto type = parse_integer<std::uint32_t>(read_text(folder / "type"));
  if (!type) return std::nullopt;
  Pmu pmu;
  pmu.events_ = folder / "events";
  pmu.policy_ = roots.procfs / "sys/kernel/perf_event_paranoid";
  pmu.type_ = *type;
  const auto cpus = read_text(folder / "cpumask");
  pmu.cpu_ = parse_integer<int>(cpus.substr(0, cpus.find_first_of(",-"))).value_or(0);
  return pmu;
}

std::optional<std::uint64_t> Pmu::config_of(std::string_view event) const {
  const auto text = read_text(events_ / event);
  const auto term = split(text, "=,");
  return term.size() < 2 ? std::nullopt : parse_integer<std::uint64_t>(term[1], 16);
}

Descriptor Pmu::open(std::uint64_t config, std::error_code& error) const {
  perf_event_attr attributes{};
  attributes.type = type_;
  attributes.size = sizeof attributes;
  attributes.config = config;
  Descriptor event(static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, -1, cpu_, -1, PERF_FLAG_FD_CLOEXEC)));
  error = event ? std::error_code{} : last_error();
  return event;
}

std::optional<std::uint64_t> read_count(const Descriptor& event) {
  std::uint64_t count = 0;
  if (::read(event.get(), &count, sizeof count) != sizeof count) return std::nullopt;
  return count;
}

// Debian and Ubuntu add the levels 3 and 4, at which only CAP_SYS_ADMIN may use perf.
Missing Pmu::explain(Quantity quantity, std::string what, std::error_code error) const {
  Missing why{quantity, std::move(what), cause_of(error), "perf_event_open: " + error.message()};
  if (why.cause != Cause::denied) return why;
  const int level = parse_integer<int>(read_text(policy_)).value_or(2);
  if (level > 2) {
    why.detail = "kernel.perf_event_paranoid is " + std::to_string(level) +
                 ", at which CAP_PERFMON is not enough";
    why.cure = "set kernel.perf_event_paranoid to 2, and keep or grant CAP_PERFMON";
  } else {
    why.cure = "grant CAP_PERFMON, or set kernel.perf_event_paranoid to 0";
  }
  return why;
}

}  // namespace gputally::drm
