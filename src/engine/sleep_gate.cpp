#include "engine/sleep_gate.h"

#include <algorithm>

namespace gputally {

void SleepGate::adjust(ReadCall& call, bool is_tick, Instant now) const {
  call.may_rest = is_resting(now);
  // The gauges of the last read stand through a rest, so it must have them all.
  if (idle_ticks_ + (is_tick ? 1 : 0) >= patience_) call.depth = Depth::full;
}

bool SleepGate::observe(const ProbeRead& read, Load load, bool is_tick) {
  constexpr Seconds margin{2};
  if (read.state == State::suspended || !read.autosuspend_delay) *this = {};
  if (read.state != State::awake || !read.autosuspend_delay) return false;
  if (load == Load::busy) hear_of_work(Instant::max(), read.finished);
  if (load != Load::idle) return false;
  idle_since_ = std::min(idle_since_, read.finished);
  if (is_tick) idle_ticks_ = std::min(idle_ticks_ + 1, patience_);
  if (idle_ticks_ < patience_) return false;
  rest_ends_ = after(read.finished, *read.autosuspend_delay + margin);
  return true;
}

bool SleepGate::hear_of_work(Instant since, Instant now) {
  constexpr int most_patience = 12;
  if (since < idle_since_) return false;
  const bool was_resting = is_resting(now);
  const int patience =
      idle_ticks_ >= patience_ ? std::min(2 * patience_, most_patience) : patience_;
  *this = {};
  patience_ = patience;
  return was_resting;
}

}  // namespace gputally
