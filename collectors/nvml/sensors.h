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

// The video, JPEG and optical-flow engines. Most GPUs never use them, and to begin takes memory.
class SideEngines {
 public:
  void sample(Calls& calls, std::optional<double> used_bytes, bool is_full);

 private:
  std::array<std::optional<double>, 4> shares_;
  std::optional<double> used_bytes_;
  std::array<std::optional<Instant>, 4> worked_at_;
  Instant stirred_at_;
  Instant read_at_;
};

// Returns the utilization.
std::optional<double> sample_load(Calls& calls);
// Returns whether there is an energy counter. Beside one, only a full reading needs the mean power.
bool sample_power(Calls& calls, bool is_full);
// A state that was left goes on being reported, at 0.
void sample_performance_state(Calls& calls, std::set<std::uint64_t>& seen);

void inspect_heat(Calls& calls);
void inspect_clocks(Calls& calls);
// Clears `may_have_module` once the driver has said that there is none, which it is slow to say.
void inspect_power(Calls& calls, bool& may_have_module);
// Those that are fixed: of temperatures and clocks, and the default one of power.
void inspect_limits(Calls& calls);

}  // namespace gputally::nvml
