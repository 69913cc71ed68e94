#include "model/trend.h"

#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a trend keeps five minutes, and the highest sample of each step") {
  Trend trend;
  for (int second = 0; second < 1000; ++second)
    trend.add({after({}, Seconds(second)), second % 2 == 0 ? 0.1F : 0.9F});
  CHECK(trend.points.size() == 151);
  CHECK(trend.points.front().utilization == 0.9F);
  CHECK_FALSE(trend.points.front().watts);
}

TEST_CASE("a workload's share comes from the latest window while that is fresh") {
  const Instant end = after({}, Seconds{2});
  const Group a({.process = "a"});
  const Trend trend{.latest_window = BusyWindow{{}, end, {{a, {0.5, 100}}}}};
  CHECK(trend.rate_of(a, end).value().seconds == 0.25);
  CHECK(trend.rate_of(a, end).value().joules == 50);
  CHECK(trend.rate_of(Group({.process = "b"}), end).value().seconds == 0);
  CHECK_FALSE(trend.rate_of(a, after(end, Seconds{11})));
}

}  // namespace gputally::test
