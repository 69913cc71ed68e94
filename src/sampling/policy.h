// How often devices are read, and how long that may take.
#pragma once

#include <algorithm>

#include "metrics/source.h"

namespace gputally {

// A read that takes longer has failed, and a scrape waits no longer for one.
inline constexpr Seconds read_deadline{2};

// How long a command, or the library, waits for the first search for GPUs.
inline constexpr Seconds longest_discovery{10};

inline constexpr Seconds shortest_tick{0.01};
inline constexpr Seconds longest_tick{60};

constexpr Seconds deadline_of(Lane lane) {
  return lane == Lane::main ? read_deadline : Seconds{10};
}

struct Policy {
  Seconds tick_interval{1};
  Seconds discovery_interval{10};
  std::size_t max_groups = 64;  // workloads per GPU

  Seconds interval_of(Lane lane) const {
    return lane == Lane::main ? tick_interval : std::min(2 * tick_interval, Seconds{2});
  }
};

}  // namespace gputally
