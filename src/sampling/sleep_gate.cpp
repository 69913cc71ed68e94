#include "sampling/sleep_gate.h"

#include <algorithm>

namespace gputally {

SleepGate::Plan SleepGate::plan(Depth wanted, const PowerState& power, Instant now) {
  autosuspend_delay_ = power.autosuspend_delay;
  if (power.suspended || !autosuspend_delay_) {
    idle_ticks_ = 0;
    rest_ends_ = now;
  }
  if (power.suspended) return {State::suspended, Depth::passive};
  if (now < rest_ends_) return {State::resting, Depth::passive};
  // The gauges of the last read stand through a rest, so it must have them all.
  const bool may_be_last = idle_ticks_ + 1 >= idle_ticks_before_rest;
  return {State::awake, may_be_last ? Depth::full : wanted};
}

bool SleepGate::observe(Load load, bool is_tick, Instant now) {
  if (load == Load::busy) idle_ticks_ = 0;
  if (load != Load::idle || !autosuspend_delay_) return false;
  if (is_tick) idle_ticks_ = std::min(idle_ticks_ + 1, idle_ticks_before_rest);
  if (idle_ticks_ < idle_ticks_before_rest) return false;
  rest_ends_ = after(now, *autosuspend_delay_ + margin);
  return true;
}

}  // namespace gputally
