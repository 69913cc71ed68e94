// A token bucket for all requests together. Any thread.
#pragma once

#include <mutex>

#include "host/time.h"

namespace gputally {

struct RateLimit {
  double burst = 0;    // requests that may come at once
  Seconds interval{};  // after which one more may
  bool operator==(const RateLimit&) const = default;
};

class RateLimiter {
 public:
  bool allows(const RateLimit& limit, Instant now);

 private:
  std::mutex mutex_;
  double used_ = 0;
  Instant updated_at_;
};

}  // namespace gputally
