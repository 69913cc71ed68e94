// Decides when to leave a GPU alone. Reading its sensors restarts its autosuspend timer, so an idle
// GPU that is polled every second never sleeps.
#pragma once

#include "engine/statement.h"

namespace gputally {

class SleepGate {
 public:
  void adjust(ReadCall& call, bool is_tick, Instant now) const;
  // After each reading that worked. Returns whether a rest begins.
  bool observe(const ProbeRead& read, Load load, bool is_tick);
  // For work that another probe saw at or after this time. Returns whether that ends a rest.
  bool hear_of_work(Instant since, Instant now);
  bool is_resting(Instant now) const { return now < rest_ends_; }

 private:
  static constexpr int least_patience = 3;

  // Idle ticks before a rest. It grows while rests end in work and not in sleep, since those only
  // hide the start of the work.
  int patience_ = least_patience;
  int idle_ticks_ = 0;
  Instant idle_since_ = Instant::max();
  Instant rest_ends_;
};

}  // namespace gputally
