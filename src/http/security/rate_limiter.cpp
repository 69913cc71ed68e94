#include "http/security/rate_limiter.h"

#include <algorithm>

namespace gputally {

bool RateLimiter::allows(const RateLimit& limit, Instant now) {
  const std::lock_guard lock(mutex_);
  now = std::max(now, updated_at_);
  used_ = std::max(std::min(used_, limit.burst) - (now - updated_at_) / limit.interval, 0.0);
  updated_at_ = now;
  const bool has_room = used_ + 1 <= limit.burst;
  if (has_room) ++used_;
  return has_room;
}

}  // namespace gputally
