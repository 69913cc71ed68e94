#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

struct Gpu : VirtualRuntime {
  Gpu() {
    add(scripted_device("g", {.read = [this](Depth, Reading& out) { describe(out); }}));
  }

  void describe(Reading& out) const {
    if (lost) out.lost = "gone";
    out.spot_utilization = spot;
    out.gauge("gpu_utilization_ratio", {}, utilization);
    out.gauge("gpu_power_watts", {}, watts);
    out.gauge("gpu_power_limit_watts", {}, limit_watts);
    out.gauge("gpu_memory_used_bytes", {"vram"}, vram);
    out.counter("gpu_busy_seconds_total", {}, busy_ms, {.per_unit = 1e3});
    out.counter("gpu_energy_joules_total", {}, joules, {});
    out.level("gpu_throttled_seconds_total", {"power"}, throttled);
  }

  std::optional<double> utilization, watts, limit_watts, vram, throttled;
  std::optional<std::uint64_t> busy_ms, joules;
  bool lost = false;
  bool spot = false;
};

}  // namespace

TEST_CASE_METHOD(Gpu, "a burst between scrapes shows in totals, and in peaks for a minute") {
  utilization = 0, watts = 10, vram = 100, throttled = 0;
  CHECK(scrape()["gpu_busy_seconds_total"] == 0);
  tick(2);
  utilization = 1, watts = 210, vram = 900, throttled = 1;
  tick(3);
  utilization = 0, watts = 10, vram = 100, throttled = 0;
  tick(5);

  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(3));
  CHECK(page["gpu_idle_seconds_total"] == near(7));
  CHECK(page["gpu_energy_joules_total"] == near(700));
  CHECK(page[R"(gpu_throttled_seconds_total{reason="power"})"] == near(3));
  CHECK(page["gpu_utilization_ratio"] == 0);
  CHECK(page["gpu_utilization_peak_ratio"] == 1);
  CHECK(page[R"(gpu_memory_peak_bytes{pool="vram"})"] == 900);
  CHECK(page.has(R"(gpu_accounting_info{quantity="energy",source="test",method="sampled"})"));
  tick(54);
  CHECK(scrape()["gpu_power_peak_watts"] == 210);
  tick(2);
  CHECK(scrape()["gpu_power_peak_watts"] == 10);
}

TEST_CASE_METHOD(Gpu, "power that the card cannot draw makes no energy, and a burst does") {
  limit_watts = 35, watts = 100;
  scrape();
  tick(2);
  CHECK(scrape()["gpu_power_watts"] == 100);
  watts = 588;
  tick(3);
  const auto page = scrape();
  CHECK_FALSE(page.has("gpu_power_watts"));
  CHECK(page["gpu_power_peak_watts"] == 100);
  watts = 100;
  tick();
  CHECK(scrape()["gpu_energy_joules_total"] == near(200));
}

TEST_CASE_METHOD(Gpu, "nothing is integrated across a gap, a failure or an unreadable sample") {
  utilization = 1, watts = 100;
  tick(2);
  SECTION("a gap") { wait(30); }
  SECTION("a failure") {
    lost = true;
    tick();
    lost = false;
  }
  SECTION("an unreadable sample") {
    utilization = watts = std::nullopt;
    tick();
    CHECK(scrape().count("gpu_energy_joules_total") == 0);
    utilization = 1, watts = 100;
  }
  tick(2);
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(2));
  CHECK(page["gpu_idle_seconds_total"] == near(0));
  CHECK(page["gpu_energy_joules_total"] == near(200));
}

TEST_CASE_METHOD(Gpu, "hardware counters come first, and span a gap") {
  watts = 50, joules = 1000, utilization = 0.9, busy_ms = 7000;
  tick();
  wait(19);
  joules = 3000, busy_ms = 12'000;
  tick();
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == 2000);
  CHECK(page["gpu_power_watts"] == 50);
  CHECK(page["gpu_busy_seconds_total"] == 5);
  CHECK(page["gpu_idle_seconds_total"] == near(15));
  CHECK(page["gpu_utilization_ratio"] == 0.9);
  CHECK(page.has(R"(gpu_accounting_info{quantity="busy",source="test",method="counter"})"));
}

TEST_CASE_METHOD(Gpu, "a counter that was unreadable for a while is not counted twice") {
  watts = 100, joules = 0;
  tick();
  joules.reset();
  tick(3);
  joules = 400;
  tick();
  CHECK(scrape()["gpu_energy_joules_total"] == 400);
}

TEST_CASE_METHOD(Gpu, "power and utilization come from counters, never from one sample") {
  joules = 1'000'000, busy_ms = 0;
  auto page = scrape();
  CHECK_FALSE(page.has("gpu_power_watts"));
  CHECK_FALSE(page.has("gpu_utilization_ratio"));
  for (const unsigned busy : {1000U, 1000U, 1000U, 0U, 0U, 0U, 0U, 500U}) {
    *joules += 190;
    *busy_ms += busy;
    tick();
  }
  page = scrape();
  CHECK(page["gpu_power_watts"] == near(190));
  CHECK(page["gpu_utilization_ratio"] == near(0.1));
  CHECK(page["gpu_utilization_peak_ratio"] == near(1));
}

TEST_CASE_METHOD(Gpu, "an energy counter that stands still is not 0 W") {
  joules = 500;
  tick(2);
  CHECK_FALSE(scrape().has("gpu_power_watts"));
  joules = 530;  // one batch for two seconds
  tick();
  CHECK(scrape()["gpu_power_watts"] == near(15));
  tick(6);
  CHECK_FALSE(scrape().has("gpu_power_watts"));
}

TEST_CASE_METHOD(Gpu, "impossible values are dropped and counted, not clamped") {
  utilization = 6.55, watts = std::nan(""), vram = 1.8e19, throttled = -1;
  const auto page = scrape();
  CHECK(dropped() == 4);
  CHECK(page.count("gpu_") == 4);  // info, up, suspended and health
}

TEST_CASE_METHOD(Gpu, "a spot figure that flickers is averaged, but a step is not") {
  spot = true;
  utilization = 0;
  tick(3);
  utilization = 1;
  tick();
  CHECK(scrape()["gpu_utilization_ratio"] == 1);
  for (int i = 0; i < 8; ++i) {
    utilization = i % 2;
    tick();
  }
  CHECK(scrape()["gpu_utilization_ratio"] == near(0.5));
}

}  // namespace gputally::test
