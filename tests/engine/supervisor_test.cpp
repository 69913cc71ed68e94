#include <random>

#include "tests/engine/server.h"

namespace gputally::test {

TEST_CASE_METHOD(Server, "a card that crashes its helper is down alone, and comes back") {
  const double broken_for = GENERATE(20.0, 600.0, 3611.0);
  run_for(5);
  fail_everywhere(3, crash);
  CHECK(seconds_until("11101111") < 3);
  run_for(1);
  const Page before = page();
  run_for(broken_for);
  const Page after = page();
  CHECK(ups() == "11101111");
  // Its trials are in helpers of their own, so that the others lose nothing.
  CHECK(of(after, "gpu_busy_seconds_total", 0) - of(before, "gpu_busy_seconds_total", 0) ==
        Approx(broken_for / 2).margin(0.01));
  CHECK(of(after, "gpu_energy_joules_total", 3) == of(before, "gpu_energy_joules_total", 3));
  CHECK(restarts(after, "crash") < 6 + broken_for / 15);
  CHECK(logged("g103: cannot read") == 1);
  faults.clear();
  CHECK(seconds_until("11111111") < 17);
  CHECK(live_readers() == 1);
}

TEST_CASE_METHOD(Server, "a call that hangs once costs one helper, and no energy") {
  run_for(5);
  const Page before = page();
  const Instant start = now();
  faults[{2, Site::main}] = [times = std::make_shared<int>()] {
    if ((*times)++ == 0) hang();
  };
  run_for(3.5);
  CHECK(ups() == "11011111");
  CHECK(seconds_until("11111111") < 4);
  run_for(2);
  const Page after = page();
  CHECK(restarts(after, "hang") == 1);
  CHECK(of(after, "gpu_energy_joules_total", 7) - of(before, "gpu_energy_joules_total", 7) ==
        Approx(watts * Seconds(now() - start).count()).margin(0.1));
}

TEST_CASE_METHOD(Server, "cards that fail from the start are down, and the others are up") {
  SECTION("one hangs") {
    fail_everywhere(5, hang);
    CHECK(seconds_until("11111011") < 12);
  }
  SECTION("three crash") {
    for (const int card : {0, 4, 7}) fail_everywhere(card, crash);
    CHECK(seconds_until("01110110") < 3);
  }
  SECTION("all crash") {
    for (int card = 0; card < cards; ++card) fail_everywhere(card, crash);
    CHECK(seconds_until("00000000") < 6);
  }
  faults.clear();
  CHECK(seconds_until("11111111") < 30);
}

TEST_CASE_METHOD(Server, "a library that cannot start shows its cards as down, with back-off") {
  SECTION("it crashes") { on_start = crash; }
  SECTION("it hangs") { on_start = hang; }
  CHECK(seconds_until("00000000") < 12);
  run_for(600);
  CHECK(searches < 70);
  CHECK(page()[R"(gputally_source_up{source="vendor"})"] == 0);
  CHECK(logged("cannot read") <= 2);
  on_start = [] {};
  CHECK(seconds_until("11111111", 200) < 135);
}

TEST_CASE_METHOD(Server, "a helper is replaced once it has grown by 128 MiB") {
  constexpr double mib = 1 << 20;
  helper_bytes = 500 * mib;
  run_for(5);
  helper_bytes += 127 * mib;
  run_for(5);
  const Page before = page();
  CHECK(restarts(before, "growth") == 0);
  helper_bytes += mib;
  run_for(10);
  const Page after = page();
  CHECK(restarts(after, "growth") == 1);
  CHECK(of(after, "gpu_energy_joules_total", 0) - of(before, "gpu_energy_joules_total", 0) ==
        Approx(10 * watts).margin(0.1));
  CHECK(after[R"(gputally_source_read_failures_total{source="vendor"})"] == 0);
}

TEST_CASE_METHOD(Server, "a source that must start afresh gets a new helper") {
  run_for(5);
  is_spent = true;
  run_for(60);
  CHECK(restarts(page(), "driver") == 1);
  CHECK(live_readers() == 0);
  is_spent = false;
  CHECK(seconds_until("11111111") < 11);
}

TEST_CASE_METHOD(Server, "helpers that cannot be killed do not pile up") {
  hung_helpers_survive = true;
  run_for(5);
  SECTION("of one card") {
    fail_everywhere(1, hang);
    run_for(3600);
    CHECK(ups() == "10111111");
    CHECK(unkillable <= 4);
  }
  SECTION("of every card") {
    for (int card = 0; card < cards; ++card) fail_everywhere(card, hang);
    run_for(3600);
    CHECK(ups() == "00000000");
    CHECK(unkillable == 6);
    CHECK(logged("cannot be killed") == 1);
  }
  faults.clear();
  unkillable = 0;
  CHECK(seconds_until("11111111") < 30);
}

TEST_CASE_METHOD(Server, "a background call that hangs is logged, counted and named") {
  const std::string named = R"(gputally_missing_info{gpu="g104",what="errors",cause="overdue"})";
  run_for(5);
  faults[{4, Site::background}] = hang;
  run_for(20);
  const Page during = page();
  CHECK(ups() == "11111111");
  CHECK(during[named] == 1);
  CHECK(during.count("gputally_missing_info") == 1);
  CHECK(during.count("gpu_memory_row_remap_pending") == 7);
  CHECK(during.count("gpu_pcie_replays_total") == 7);
  CHECK(during[R"(gputally_source_read_failures_total{source="vendor"})"] == 1);
  CHECK(logged("g104: cannot read errors") == 1);
  faults.clear();
  run_for(30);
  CHECK_FALSE(page().has(named));
}

TEST_CASE_METHOD(Server, "through random faults no total falls or overshoots, and all come back") {
  const auto seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const std::array<Fault, 4> kinds{crash, hang, [this] { wait(2.5); },
                                   [] { throw std::runtime_error("lost"); }};
  const Instant start = now();
  std::map<std::string, double> highest;
  for (int round = 0; round < 60; ++round) {
    if (random() % 3 == 0) faults.clear();
    faults[{static_cast<int>(random() % 8), static_cast<Site>(random() % 3)}] =
        kinds.at(random() % kinds.size());
    if (random() % 8 == 0) helper_bytes += 2e8;
    run_for(static_cast<double>(random() % 200) / 10);
    const Page seen = page();
    bool is_right = true;
    for (const auto& [series, value] : seen.values()) {
      if (!contains(series, "_total")) continue;
      is_right = is_right && value >= std::exchange(highest[series], value);
      if (series.starts_with("gpu_energy"))
        is_right = is_right && value <= watts * Seconds(now() - start).count() + 0.01;
    }
    REQUIRE(is_right);
    REQUIRE(live_readers() <= 2);
  }
  faults.clear();
  CHECK(seconds_until("11111111") < 30);
  run_for(40);
  CHECK(page().count("gputally_missing_info") == 0);
}

}  // namespace gputally::test
