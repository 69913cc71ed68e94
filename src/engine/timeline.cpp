#include "engine/timeline.h"

#include <algorithm>

namespace gputally {

void Timeline::add(Instant now, double amount) {
  if (amount > 0) stretches_.push_back({known_until_.value_or(now), now, amount});
  known_until_ = now;
}

double Timeline::take_until(Instant end) {
  double taken = 0;
  auto next = stretches_.begin();
  for (; next != stretches_.end() && next->end <= end; ++next) taken += next->amount;
  if (next != stretches_.end() && next->start < end) {
    const double part =
        next->amount * (Seconds(end - next->start) / Seconds(next->end - next->start));
    taken += part;
    *next = {end, next->end, std::max(next->amount - part, 0.0)};
  }
  stretches_.erase(stretches_.begin(), next);
  return taken;
}

}  // namespace gputally
