#include "engine/shortfall.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gputally {

namespace {

// Returns what could not be drawn.
double draw(double& from, double wanted) {
  const double drawn = std::min(from, wanted);
  from -= drawn;
  return wanted - drawn;
}

}  // namespace

void Shortfall::spend(double seconds) { draw(recent_surplus_, draw(old_surplus_, seconds)); }

Shortfall::Missed Shortfall::advance(const Window& window) {
  constexpr double most_recent_surplus = 3;
  constexpr double price_memory = 30;  // busy seconds
  const double within = std::min(window.proven_busy, window.span);
  recent_surplus_ += window.sampled_busy;
  Missed missed{draw(recent_surplus_, within)};
  // Power was measured all along, unless the GPU was left alone.
  unpriced_seconds_ += std::min(missed.seconds, window.unsampled_seconds);
  // A client that was found late brings time that the samples have mostly counted.
  missed.seconds += draw(old_surplus_, draw(recent_surplus_, window.proven_busy - within));
  old_surplus_ += std::max(recent_surplus_ - most_recent_surplus, 0.0);
  recent_surplus_ = std::min(recent_surplus_, most_recent_surplus);

  if (window.sampled_busy > 0.01 * window.span) {
    const double kept = std::exp(-window.sampled_busy / price_memory);
    priced_joules_ = kept * priced_joules_ + window.joules_above_idle;
    priced_seconds_ = kept * priced_seconds_ + window.sampled_busy;
  }
  if (priced_seconds_ > 0.2)
    missed.joules = std::exchange(unpriced_seconds_, 0) * priced_joules_ / priced_seconds_;
  return missed;
}

}  // namespace gputally
