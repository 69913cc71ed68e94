#include "engine/sleep_gate.h"

#include <algorithm>

namespace gputally {

void SleepGate::adjust(ReadCall& call, Instant now) const {
  call.may_rest = now < rest_ends_;
  // The gauges of the last read stand through a rest, so it must have them all.
  if (idle_ticks_ + 1 >= idle_ticks_before_rest) call.depth = Depth::full;
}

bool SleepGate::observe(const ProbeRead& read, Load load, bool is_tick) {
  if (read.state == State::suspended || !read.autosuspend_delay) *this = {};
  if (read.state != State::awake || !read.autosuspend_delay) return false;
  if (load == Load::busy) idle_ticks_ = 0;
  if (load != Load::idle) return false;
  if (is_tick) idle_ticks_ = std::min(idle_ticks_ + 1, idle_ticks_before_rest);
  if (idle_ticks_ < idle_ticks_before_rest) return false;
  rest_ends_ = after(read.finished, *read.autosuspend_delay + margin);
  return true;
}

}  // namespace gputally
