#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

struct LaptopGpu : VirtualRuntime {
  LaptopGpu() {
    add(scripted_device("g", {.read = [this](Depth depth, Reading& out) { read(depth, out); },
                              .power_state = [this] { return power; },
                              .release = [this] { ++releases; }}));
  }

  void read(Depth depth, Reading& out) {
    out.gauge("gpu_memory_used_bytes", {"vram"}, vram);
    if (depth == Depth::passive) return;
    waking_reads.push_back(now());
    during_read(out);
    out.gauge("gpu_utilization_ratio", {}, utilization);
    out.counter("gpu_busy_seconds_total", {}, busy_ms, {.per_unit = 1e3});
    out.counter("gpu_sleep_residency_seconds_total", {"rc6"}, sleep_ms, {.per_unit = 1e3});
    out.gauge("gpu_power_watts", {}, 8);
    if (depth == Depth::full) out.gauge("gpu_temperature_celsius", {"core"}, 40);
  }

  PowerState power{.autosuspend_delay = Seconds{5}};
  std::optional<double> utilization = 0;
  std::optional<std::uint64_t> busy_ms, sleep_ms;
  double vram = 1;
  std::function<void(Reading&)> during_read = [](Reading&) {};
  std::vector<Instant> waking_reads;
  int releases = 0;
};

}  // namespace

TEST_CASE_METHOD(LaptopGpu, "a suspended GPU is up, idle and never read") {
  power.suspended = true;
  tick(4);
  const auto page = scrape();
  CHECK(waking_reads.empty());
  CHECK(page["gpu_up"] == 1);
  CHECK(page["gpu_suspended"] == 1);
  CHECK(page["gpu_idle_seconds_total"] == near(3));
  CHECK(page["gpu_busy_seconds_total"] == 0);
}

TEST_CASE_METHOD(LaptopGpu, "on suspending, sensors go and totals stay") {
  scrape();
  tick();
  power.suspended = true;
  tick(2);
  const auto page = scrape();
  CHECK(page.count("gpu_temperature") + page.count("gpu_power_watts") == 0);
  CHECK(page["gpu_energy_joules_total"] ==
        near(8 + 4));  // it fell asleep at some time in the second tick
  CHECK(page["gpu_idle_seconds_total"] == near(3));
}

TEST_CASE_METHOD(LaptopGpu, "an idle GPU is left alone for its delay plus 2 s, scrapes included") {
  for (int second = 0; second < 21; ++second) {
    tick();
    if (second >= 3) scrape();
  }
  REQUIRE(waking_reads.size() == 6);  // the first reading, three ticks, and two looks
  CHECK(Seconds(waking_reads[4] - waking_reads[3]).count() == near(7));
  CHECK(Seconds(waking_reads[5] - waking_reads[4]).count() == near(7));
  CHECK(releases == 3);

  vram = 2;
  const auto page = scrape();
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 40);
  CHECK(page[R"(gpu_memory_used_bytes{pool="vram"})"] == 2);
  CHECK(page["gpu_idle_seconds_total"] == near(20));
  CHECK(page["gpu_energy_joules_total"] == near(20 * 8));
  CHECK(page["gputally_reading_age_seconds"] == 3);
}

TEST_CASE_METHOD(LaptopGpu, "a change in memory ends a rest, and the next rest comes later") {
  tick(5);
  REQUIRE(releases == 1);
  waking_reads.clear();
  vram = 1 << 30;
  tick();
  CHECK(waking_reads.size() == 1);
  tick(4);
  CHECK(releases == 1);
  tick(3);
  CHECK(releases == 2);
}

TEST_CASE_METHOD(LaptopGpu, "polling goes on where sleep is not in question") {
  SECTION("it is busy") { utilization = 0.03; }
  SECTION("it may not sleep") { power = {}; }
  SECTION("it has no busy figure, but stays out of RC6") { utilization.reset(), sleep_ms = 5; }
  tick(10);
  CHECK(waking_reads.size() == 10);
}

TEST_CASE_METHOD(LaptopGpu, "a GPU with no sign of load at all can still sleep") {
  utilization.reset();
  tick(8);
  CHECK(waking_reads.size() == 4);
  power.suspended = true;
  tick(2);
  CHECK_FALSE(scrape().has("gpu_busy_seconds_total"));
}

TEST_CASE_METHOD(LaptopGpu, "work during a rest is counted where there is a counter") {
  utilization.reset(), busy_ms = 0;
  tick(5);
  CHECK(releases == 1);
  busy_ms = 4000;
  tick(16);
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == 4);
  CHECK(page["gpu_idle_seconds_total"] == near(16));
}

TEST_CASE_METHOD(LaptopGpu, "falling asleep during a read is not a lost GPU") {
  during_read = [this](Reading& out) { power.suspended = true, out.lost = "busy"; };
  CHECK(scrape()["gpu_suspended"] == 1);
}

TEST_CASE_METHOD(LaptopGpu, "a read that is slow or throws is a failure, and the next may work") {
  SECTION("slow") {
    during_read = [this](Reading&) { wait(2.5); };
  }
  SECTION("throws") {
    during_read = [](Reading&) { throw std::runtime_error("no"); };
  }
  CHECK(scrape()["gpu_up"] == 0);
  during_read = [](Reading&) {};
  CHECK(scrape()["gpu_up"] == 1);
}

}  // namespace gputally::test
