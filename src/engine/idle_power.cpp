#include "engine/idle_power.h"

#include <utility>

namespace gputally {

// Power stays high for a moment after work. So the first quiet stretch is left out, and the figure
// falls faster than it rises.
void IdlePower::observe(Seconds span, double busy_seconds, std::optional<double> joules) {
  constexpr double quiet_share = 0.01;
  constexpr Seconds sample_time{0.9};
  const bool is_quiet = joules && busy_seconds <= quiet_share * span.count();
  if (!std::exchange(was_quiet_, is_quiet) || !is_quiet) return;
  quiet_time_ += span;
  quiet_joules_ += *joules;
  if (quiet_time_ < sample_time) return;
  const double sample = std::exchange(quiet_joules_, 0) / std::exchange(quiet_time_, {}).count();
  if (sample <= 0) return;  // the counter stands still, which is not 0 W
  const double known = watts_.value_or(sample);
  watts_ = known + (sample - known) * (sample < known ? 0.3 : 0.05);
}

}  // namespace gputally
