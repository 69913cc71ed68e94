#include "workloads/baselines.h"

#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a counter that falls rises again as its kind says") {
  const auto [fall, at_the_fall, afterwards] = GENERATE(table<Fall, std::uint64_t, std::uint64_t>(
      {{Fall::dip, 0, 10}, {Fall::shrink, 0, 70}, {Fall::restart, 40, 70}}));
  Baselines::OfClient client;
  CHECK(client.advance("render", 100, fall).is_whole_life);
  CHECK(client.advance("render", 40, fall).amount == at_the_fall);
  CHECK(client.advance("render", 110, fall).amount == afterwards);
}

TEST_CASE("a client that was out of sight for a while is not counted again") {
  Baselines baselines(Seconds{60});
  const auto rise_at = [&](double second, std::uint64_t raw) {
    baselines.begin_round(after({}, Seconds{second}), 1);
    return baselines.see("a").advance("render", raw, Fall::dip).amount;
  };
  CHECK(rise_at(0, 100) == 100);
  baselines.begin_round(after({}, Seconds{30}), 0);
  CHECK(rise_at(50, 120) == 20);
  CHECK(rise_at(5000, 130) == 10);
}

TEST_CASE("a flood of short clients leaves a bounded memory") {
  Baselines baselines(Seconds{600});
  for (int round = 0; round < 100; ++round) {
    baselines.begin_round(after({}, Seconds(round)), 200);
    for (int i = 0; i < 200; ++i) baselines.see(std::to_string(200 * round + i));
  }
  CHECK(baselines.size() < 5000);
}

}  // namespace gputally::test
