// When one probe is next read. Ticks fall at a random moment of each interval, so that no load can
// share their rhythm. All probes use the same moments, so that the CPU wakes once for them.
#pragma once

#include "engine/policy.h"

namespace gputally {

class Pace {
 public:
  Pace(const Policy& policy, Lane lane, Instant now);

  Instant due() const { return std::min(next_tick_, next_quick_tick_); }
  // Whether a reading that begins now can stand for the next tick, which saves a wake-up.
  bool is_near_tick(Instant now) const;
  bool has_tick_come(Instant now) const { return now >= next_tick_; }
  void pass_tick(Instant now);

  // Plans one quick tick between the usual ones.
  void hurry(Instant earliest, Seconds interval);
  void read_at_once(Instant now) { next_quick_tick_ = now; }
  void calm_down() { next_quick_tick_ = Instant::max(); }

 private:
  Instant tick_after(Instant time) const;

  const Policy& policy_;
  Lane lane_;
  Instant next_tick_;
  Instant next_quick_tick_ = Instant::max();
};

}  // namespace gputally
