// Decides when to leave a GPU alone. Reading its sensors restarts its autosuspend timer, so an idle
// GPU that is polled every second never sleeps.
#pragma once

#include "engine/statement.h"

namespace gputally {

class SleepGate {
 public:
  void adjust(ReadCall& call, Instant now) const;
  // After each reading that worked. Returns whether a rest begins.
  bool observe(const ProbeRead& read, Load load, bool is_tick);

 private:
  static constexpr int idle_ticks_before_rest = 3;
  static constexpr Seconds margin{2};

  int idle_ticks_ = 0;
  Instant rest_ends_;
};

}  // namespace gputally
