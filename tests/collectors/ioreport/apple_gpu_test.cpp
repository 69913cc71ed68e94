#include "tests/collectors/ioreport/mac.h"

namespace gputally::test {
namespace {

struct AppleGpu : FakeMac {
  AppleGpu() {
    spend({{"DOWN", 0}, {"IDLE", 0}, {"OFF", 0}, {"P1", 0}, {"P2", 0}, {"P3", 0}});
    energy("GPU Energy", "nJ ") = 5'000'000'000;
  }

  void spend(const std::map<std::string, double>& seconds, const std::string& name = "GPUPH") {
    for (const auto& [state, time] : seconds) add_ticks(name, state, time * 24e6);
  }
  std::int64_t& energy(const std::string& name, const std::string& unit = "mJ") {
    return channel("Energy Model", name, unit).value;
  }
  void publish(const std::string& name, std::int64_t rise, double seconds) {
    energy(name) += rise;
    channel("Energy Model", name, "").stamp += static_cast<std::uint64_t>(seconds * 24e6);
  }
};

}  // namespace

TEST_CASE_METHOD(AppleGpu, "busy is every state but the idle ones, timed by the ticks") {
  const std::uint32_t scale = GENERATE(1U, 1000U);  // a table in kilohertz or in hertz
  set_clock_table({400'000 * scale, 1'000'000 * scale},
                  GENERATE("voltage-states9", "voltage-states9-sram"));
  mac.services[4].name = GENERATE("pmgr", "pmgr-child");  // the second is the M6's
  start();
  spend({{"DOWN", 0.1}, {"IDLE", 0.1}, {"OFF", 0.25}, {"P1", 0.3}, {"P2", 0.1}, {"P3", 0.2}});
  tick();
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(0.6));
  CHECK(page["gpu_idle_seconds_total"] == near(0.45));
  CHECK(page["gpu_utilization_ratio"] == near(0.6 / 1.05));
  CHECK(page[R"(gpu_performance_residency_seconds_total{state="P3"})"] == near(0.2));
  CHECK(page[core_hertz] == Approx(550e6));  // P3 is past the end of the table
  CHECK(page[R"(gpu_clock_max_hertz{domain="core"})"] == 1e9);
  spend({{"OFF", 1}});
  tick();
  CHECK_FALSE(scrape().has(core_hertz));
}

TEST_CASE_METHOD(AppleGpu, "a missing table, or one of periods, loses only the clock") {
  if (GENERATE(false, true)) set_clock_table({50103, 40454});
  start();
  spend({{"P1", 1}});
  tick();
  const auto page = scrape();
  CHECK(page.count("gpu_clock") == 0);
  CHECK(page["gpu_busy_seconds_total"] == near(1));
}

TEST_CASE_METHOD(AppleGpu, "time under a thermal or power cap is throttled") {
  const auto second = [&] {
    spend({{"OFF", 0.2}, {"P4", 0.3}, {"NO_CLTM", 0.5}}, "GPU_CLTM");
    spend({{"80-89%", 0.25}, {"100%", 0.75}}, "GPU_PPM");
  };
  second();
  start();
  second();
  tick();
  CHECK(scrape()[R"(gpu_throttled_seconds_total{reason="thermal"})"] == near(0.3));
  CHECK(scrape()[R"(gpu_throttled_seconds_total{reason="power"})"] == near(0.25));
}

TEST_CASE_METHOD(AppleGpu,
                 "dies are added, parts and second views are not, and units follow the label") {
  for (const char* name :
       {"GPU0_0", "GPU CS0_0", "ANE0_0", "ANE0_1", "DIE_0_CPU Energy", "DIE_1_CPU Energy",
        "DIE_0_PACC0_CPU", "GPU SRAM0_0", "GPU CS SRAM0_0", "PCPM_SRAM"}) {
    energy(name);
  }
  energy("DRAM0", "uJ");
  mac.groups["Energy Model"].push_back({"ANE0_0", "mJ"});
  start();
  for (auto& each : mac.groups["Energy Model"])
    each.value += each.name == "GPU Energy" ? 3'000'000'000 : 1000;
  tick();
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == 3);
  CHECK(page["gpu_power_watts"] == near(3));
  CHECK(page[rail("dram")] == 0.001);
  for (const char* name : {"ane", "cpu", "sram"}) CHECK(page[rail(name)] == 2);
  CHECK(page.count("gpu_rail") == 4);
}

TEST_CASE_METHOD(AppleGpu, "a base M1's rails come from PMP, and odd channels from nowhere") {
  channel("PMP", "DRAM", "mJ");
  channel("Energy Model", "ANE", "mJ").states = {{"ON", 5}};
  energy("CPU Energy", "furlongs");
  energy("GPU SRAM") = std::numeric_limits<std::int64_t>::min();
  const auto page = start();
  CHECK(page.has(rail("dram")));
  CHECK(page.count("gpu_rail") == 1);
}

TEST_CASE_METHOD(AppleGpu, "a batch is spread over the time between its stamps") {
  publish("GPU Energy", 0, 100);
  start();
  for (int poll = 0; poll < 14; ++poll) {
    wait(0.12);
    CHECK_FALSE(scrape().has("gpu_power_watts"));
  }
  publish("GPU Energy", 23'296'000'000, 1.7253);
  CHECK(scrape()["gpu_power_watts"] == Approx(13.5).margin(0.01));
  publish("GPU Energy", 0, 1);
  tick();
  CHECK(scrape()["gpu_power_watts"] == 0);  // published, so truly 0
}

TEST_CASE_METHOD(AppleGpu, "a frozen channel is not 0 W, and the GPU's goes on") {
  publish("CPU Energy", 10, 100);
  start();
  for (int i = 0; i < 6; ++i) {
    publish("GPU Energy", 2'000'000'000, 1);
    tick();
  }
  CHECK_FALSE(scrape().has(rail("cpu")));
  CHECK(scrape()["gpu_power_watts"] == near(2));
}

TEST_CASE_METHOD(AppleGpu, "a refused group loses only its own series, and is asked for again") {
  mac.refused_groups = {"Energy Model"};
  const auto page = start();
  CHECK(page.has("gpu_busy_seconds_total"));
  CHECK_FALSE(page.has("gpu_energy_joules_total"));
  CHECK(page.has(R"(gputally_missing_info{what="Energy Model",cause="denied"})"));
  mac.refused_groups = {};
  tick(31);
  CHECK(scrape().has("gpu_energy_joules_total"));
  CHECK(mac.subscriptions == std::map<std::string, int>{{"Energy Model", 1}, {"GPU Stats", 1}});
}

TEST_CASE_METHOD(AppleGpu, "a wake from sleep invents neither time nor energy") {
  start();
  spend({{"P1", 1}});
  tick();
  ++mac.wakes;
  wait(GENERATE(0.0, 3600.0));  // whether our clock ran or not
  SECTION("the counters began again") {
    mac.groups["GPU Stats"][0].states = {{"OFF", 5}, {"P1", 5}};
  }
  SECTION("they stood still") { spend({{"P1", 0}}); }
  tick(2);
  spend({{"P1", 1}});
  tick();
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(2));
  CHECK(page["gpu_idle_seconds_total"] == near(0));
  CHECK(page["gpu_energy_joules_total"] == 0);
}

TEST_CASE_METHOD(AppleGpu, "without IOReport there are no zeros") {
  tree.remove("usr");
  const auto page = start();
  CHECK(page["gpu_up"] == 1);
  CHECK(page.count("gpu_busy") + page.count("gpu_power") + page.count("gpu_temperature") == 0);
  CHECK(page.has(R"(gputally_missing_info{what="IOReport",cause="failed"})"));
}

TEST_CASE_METHOD(AppleGpu, "no reference leaks or is over-released in 10,000 samples") {
  mac.hid_celsius = {{"GPU MTR Temp Sensor1", 40}};
  mac.services[20] = {"AGXDeviceUserClient",
                      "",
                      {{"IOUserClientCreator", "pid 1, a"}, {"AppUsage", fake::array_of({})}},
                      gpu_id};
  start();
  const auto held = fake::live_objects() + fake::live_ports();
  for (int round = 0; round < 10; ++round) {
    ++mac.wakes;
    tick(1000);
    REQUIRE(fake::live_objects() + fake::live_ports() == held);
  }
}

}  // namespace gputally::test
