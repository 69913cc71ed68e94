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
  // Only one tick of this many is then taken, in the main lane.
  void set_stride(unsigned stride, Instant now);
  // How much further apart that can put two ticks.
  Seconds slack() const { return 2 * (stride_ - 1) * policy_.tick_interval; }

  // Plans one quick tick between the usual ones.
  void hurry(Instant earliest, Seconds interval);
  // The same at even steps, so that nothing that lasts for one can fall between two.
  void keep_watch(Instant now);
  void read_at_once(Instant now) { next_quick_tick_ = now; }
  void calm_down() { next_quick_tick_ = Instant::max(); }

 private:
  Instant tick_after(Instant time) const;

  const Policy& policy_;
  Lane lane_;
  unsigned stride_ = 1;
  Instant next_tick_;
  Instant next_quick_tick_ = Instant::max();
};

}  // namespace gputally
