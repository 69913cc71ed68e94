// The steps by which one run is measured, on any runtime and clock.
#pragma once

#include "engine/policy.h"
#include "outputs/run/run_tally.h"

namespace gputally {

inline Policy policy_for_run(Policy policy) {
  policy.is_urgent = true;
  policy.tick_interval = std::min(policy.tick_interval, Seconds{1});
  policy.freshness = Seconds{0};
  policy.max_groups = 10'000;  // the command must never be among "(other)"
  return policy;
}

// For the first readings to become baselines.
inline constexpr Seconds run_lead_in{0.3};

// `bench` has scrape(), close_books(), pause(time), start(), and has_ended_within(time).
template <class Bench>
std::vector<GpuUse> measure_run(Bench& bench) {
  constexpr Seconds lead_out{0.7};      // for the driver to tell of the last work
  constexpr Seconds view_interval{20};  // peaks last for a minute

  bench.pause(run_lead_in);
  RunTally tally(bench.close_books());
  bench.start();
  while (!bench.has_ended_within(view_interval)) tally.add(bench.scrape());
  tally.add(bench.scrape());
  bench.pause(lead_out);
  return tally.close(bench.close_books());
}

}  // namespace gputally
