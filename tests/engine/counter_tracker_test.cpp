#include "engine/counter_tracker.h"

#include "tests/support/check.h"

namespace gputally::test {
namespace {

// A counter of milliseconds, which can rise by at most a second per second.
struct Milliseconds {
  CounterTracker::Outcome next(std::uint64_t raw, double seconds_later = 1) {
    now = after(now, Seconds{seconds_later});
    return tracker.advance({raw, rule}, now, 1);
  }

  CounterRule rule{.per_unit = 1e3};
  CounterTracker tracker;
  Instant now;
};

}  // namespace

TEST_CASE_METHOD(Milliseconds, "the first value is only a baseline") {
  CHECK_FALSE(next(5'000'000).rise);
  CHECK(next(5'000'250).rise.value().amount == 0.25);
}

TEST_CASE_METHOD(Milliseconds, "a wrap loses nothing") {
  rule.drop = Drop::wrap;
  rule.bits = 32;
  next(0xFFFFFFFF - 99);
  CHECK(next(400).rise.value().amount == 0.5);
  CHECK(next(100).impossible);              // a reset, which is no wrap
  CHECK_FALSE(next(200, 60 * 86400).rise);  // long enough to have lapped
}

TEST_CASE_METHOD(Milliseconds, "after a reset the new value is the rise") {
  next(90'000);
  CHECK(next(300).rise.value().amount == 0.3);
}

TEST_CASE_METHOD(Milliseconds, "a dip counts only once the old high is passed") {
  rule.drop = Drop::dip;
  next(1000);
  CHECK(next(900).rise.value().amount == 0);
  CHECK(next(1100).rise.value().amount == 0.1);
}

TEST_CASE_METHOD(Milliseconds, "an impossible jump only takes a new baseline") {
  next(0);
  const auto jump = next(1'000'000);
  CHECK(jump.impossible);
  CHECK_FALSE(jump.rise);
  CHECK(next(1'000'500).rise.value().amount == 0.5);
}

TEST_CASE_METHOD(Milliseconds, "a new epoch takes a new baseline") {
  next(100);
  rule.epoch = 1;
  CHECK_FALSE(next(600).rise);
}

TEST_CASE_METHOD(Milliseconds, "with a reference the rise is a share of the time") {
  rule.reference = 1000;
  next(0);
  CHECK(next(0).rise.value().span == Seconds{0});  // not published yet
  rule.reference = 5000;
  const auto rise = next(1000).rise.value();
  CHECK(rise.amount == 0.5);
  CHECK(rise.span == Seconds{2});
  rule.reference = 6000;
  CHECK(next(9000).impossible);
  rule.reference = 10;
  CHECK_FALSE(next(5).rise);
}

}  // namespace gputally::test
