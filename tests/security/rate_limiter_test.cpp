#include "http/security/rate_limiter.h"

#include "tests/support/check.h"

namespace gputally::test {
namespace {

TEST_CASE("a burst passes at once, and then one request an interval") {
  RateLimiter limiter;
  const auto passed_of_ten = [&](double second, double burst = 3) {
    int passed = 0;
    for (int i = 0; i < 10; ++i)
      passed += limiter.allows({burst, Seconds{2}}, after(Instant{}, Seconds{second})) ? 1 : 0;
    return passed;
  };
  CHECK(passed_of_ten(100) == 3);
  CHECK(passed_of_ten(101) == 0);
  CHECK(passed_of_ten(102.5) == 1);
  CHECK(passed_of_ten(1000) == 3);
  CHECK(passed_of_ten(2000, 0) == 0);
}

}  // namespace
}  // namespace gputally::test
