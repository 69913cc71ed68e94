#include "collectors/ioreport/gpu_states.h"

#include <algorithm>

#include "collectors/ioreport/registry.h"
#include "host/bytes.h"
#include "model/vocabulary.h"

namespace gputally::ioreport {
namespace {

bool is_idle_state(std::string_view name) {
  return name == "OFF" || name == "IDLE" || name == "DOWN";
}

template <class Filter>
std::uint64_t ticks_where(const Channel& channel, Filter counts) {
  std::uint64_t ticks = 0;
  for (const auto& [name, residency] : channel.states) ticks += counts(name) ? residency : 0;
  return ticks;
}

// The states add up to the time passed, and more exactly than our clock between two samples.
CounterRule timed_by(const Channel& channel) {
  return {.per_unit = ticks_per_second,
          .reference = ticks_where(channel, [](std::string_view) { return true; }),
          .reference_per_second = ticks_per_second};
}

void report_cap(const Channel& channel, std::string_view reason, std::string_view uncapped,
                Reading& out) {
  const auto is_uncapped = [&](const Channel::State& state) { return state.name == uncapped; };
  if (std::none_of(channel.states.begin(), channel.states.end(), is_uncapped))
    return;  // a layout we do not know
  out.counter(
      "gpu_throttled_seconds_total", {reason},
      ticks_where(channel,
                  [&](std::string_view name) { return name != uncapped && !is_idle_state(name); }),
      timed_by(channel));
}

// Records of a frequency and a voltage; record n is state Pn. They are neither sorted nor unique.
std::map<std::string, double> parse_clock_table(std::string_view bytes) {
  std::map<std::string, double> clocks;
  double highest = 0;
  for (std::size_t record = 1; record < bytes.size() / 8; ++record) {
    const auto frequency = static_cast<double>(*little_endian(bytes, 8 * record, 4));
    if (frequency > 0) clocks["P" + std::to_string(record)] = frequency;
    highest = std::max(highest, frequency);
  }
  // Newer chips state some tables in kilohertz. Smaller numbers still are periods.
  if (highest < 1e5) return {};
  for (auto& [state, frequency] : clocks) frequency *= highest < 1e8 ? 1e3 : 1;
  return clocks;
}

}  // namespace

std::map<std::string, double> read_clock_table(const System& system) {
  for (const Entry& device : find_services(system, "AppleARMIODevice")) {
    // From the M6 on, the tables are in a child of that node.
    if (const auto name = device.name(); name != "pmgr" && name != "pmgr-child") continue;
    for (const char* key : {"voltage-states9", "voltage-states9-sram"}) {
      if (auto clocks = parse_clock_table(device.property(key).bytes()); !clocks.empty())
        return clocks;
    }
  }
  return {};
}

bool GpuStates::wants(std::string_view channel) {
  return channel == "GPUPH" || channel == "GPU_CLTM" || channel == "GPU_PPM";
}

// The mean over the time spent in states of a known clock. With no such time there is none.
void GpuStates::update_clock(const Channel& channel, std::uint64_t all_ticks) {
  const bool was_reset = all_ticks < all_ticks_at_clock_ || ticks_at_clock_.empty();
  if (!was_reset && static_cast<double>(all_ticks - all_ticks_at_clock_) < 0.2 * ticks_per_second)
    return;
  all_ticks_at_clock_ = all_ticks;
  double ticks = 0;
  double cycles = 0;
  for (const auto& [name, residency] : channel.states) {
    const auto before = std::exchange(ticks_at_clock_[name], residency);
    if (was_reset || residency < before || !clocks_.contains(name)) continue;
    ticks += static_cast<double>(residency - before);
    cycles += static_cast<double>(residency - before) * clocks_.at(name);
  }
  hertz_ = ticks > 0 ? std::optional(cycles / ticks) : std::nullopt;
}

void GpuStates::report_performance(const Channel& channel, Reading& out) {
  const CounterRule rule = timed_by(channel);
  out.counter("gpu_busy_seconds_total", {},
              ticks_where(channel, [](std::string_view name) { return !is_idle_state(name); }),
              rule);
  for (const auto& [name, residency] : channel.states)
    out.counter("gpu_performance_residency_seconds_total", {name}, residency, rule);
  update_clock(channel, *rule.reference);
  out.gauge("gpu_clock_hertz", {"core"}, hertz_);
}

void GpuStates::report(const std::vector<Channel>& channels, Reading& out) {
  for (const Channel& channel : channels) {
    if (channel.unit != "24Mticks" || channel.states.empty()) continue;
    if (channel.name == "GPUPH") report_performance(channel, out);
    if (channel.name == "GPU_CLTM") report_cap(channel, throttle::thermal, "NO_CLTM", out);
    if (channel.name == "GPU_PPM") report_cap(channel, throttle::power, "100%", out);
  }
  std::optional<double> highest;
  for (const auto& [state, hertz] : clocks_) {
    out.gauge("gpu_performance_state_hertz", {state}, hertz);
    highest = std::max(highest.value_or(0), hertz);
  }
  out.gauge("gpu_clock_max_hertz", {"core"}, highest);
}

}  // namespace gputally::ioreport
