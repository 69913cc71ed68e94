// Decides when to leave a GPU alone. Reading its sensors restarts its autosuspend timer, so an idle
// GPU that is polled every second never sleeps. One thread at a time.
#pragma once

#include "ledger/statement.h"
#include "metrics/source.h"

namespace gputally {

class SleepGate {
 public:
  struct Plan {
    State state;
    Depth depth;
  };

  Plan plan(Depth wanted, const PowerState& power, Instant now);

  // After each read of an awake GPU. Returns whether a rest begins.
  bool observe(Load load, bool is_tick, Instant now);

 private:
  static constexpr int idle_ticks_before_rest = 3;
  static constexpr Seconds margin{2};

  std::optional<Seconds> autosuspend_delay_;
  int idle_ticks_ = 0;
  Instant rest_ends_;
};

}  // namespace gputally
