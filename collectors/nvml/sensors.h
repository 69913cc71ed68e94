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
// The first of the three fields that count time lost to heat and to the power brake. Empty for a
// driver that has none, where the same numbers mean something else.
std::optional<FieldId> first_slowdown_field(std::string_view driver_version);
void sample_throttling(Calls& calls, std::optional<FieldId> first_slowdown);
// A state that was left goes on being reported, at 0.
void sample_performance_state(Calls& calls, std::set<std::uint64_t>& seen);

void inspect_heat(Calls& calls);
void inspect_clocks_and_limit(Calls& calls);

}  // namespace gputally::nvml
