// The quick calls: load, memory, power, heat and clocks. One thread at a time.
#pragma once

#include <set>

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

struct MemoryUse {
  std::optional<double> used;
  std::optional<double> size;
  std::optional<double> reserved;
  bool is_unified = false;
};

MemoryUse read_memory(Calls& calls, Handle device);

// Returns the utilization.
std::optional<double> sample_load(Calls& calls);
void sample_power(Calls& calls);
// A state that was left goes on being reported, at 0.
void sample_performance_state(Calls& calls, std::set<std::uint64_t>& seen);

void inspect_heat(Calls& calls);
void inspect_clocks(Calls& calls);
void inspect_power(Calls& calls);
// Those that are fixed: of temperatures and clocks, and the default one of power.
void inspect_limits(Calls& calls);

}  // namespace gputally::nvml
