// How often devices are read, and how long that may take.
#pragma once

#include <algorithm>

#include "model/source.h"

namespace gputally {

// A read that takes longer is overdue, and a scrape waits no longer for one.
inline constexpr Seconds read_deadline{2};
// The same for a background read, and for each step of a discovery.
inline constexpr Seconds slow_deadline{10};
// How long a helper gets to finish an overdue read before it counts as hung.
inline constexpr Seconds hang_grace{3};

// Between the usual ticks, while the load changes or clients come and go.
inline constexpr Seconds quickest_tick{1.0 / 16};

inline constexpr Seconds shortest_tick{0.01};
inline constexpr Seconds longest_tick{60};

constexpr Seconds deadline_of(Lane lane) {
  return lane == Lane::main ? read_deadline : slow_deadline;
}

struct Policy {
  Seconds tick_interval{1};
  Seconds discovery_interval{10};
  std::size_t max_groups = 64;    // workloads per GPU
  std::size_t expected_gpus = 0;  // 0 for any number
  Seconds longest_background_interval{2};
  Seconds freshness{0.25};  // scrapes share a full reading that is younger
  bool is_adaptive = true;  // ticks fall at random, and come faster while there is a need
  bool is_urgent = false;   // they always come faster, to measure one short run

  Seconds interval_of(Lane lane) const {
    return lane == Lane::main ? tick_interval
                              : std::min(2 * tick_interval, longest_background_interval);
  }
};

}  // namespace gputally
