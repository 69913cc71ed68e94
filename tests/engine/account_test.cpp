#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

struct Witness {
  SourceRecipe source(const std::string& name, const Identity& identity) {
    Device device = scripted_device("g", {.read = [this](Depth, Reading& out) { read(out); }});
    device.identity = identity;
    return scripted_source(
        name, [this, device](Search&) { return is_listed ? Discovery{{device}} : Discovery{}; });
  }

  void read(Reading& out) const {
    if (lost) out.lost = "gone";
    out.gauge("gpu_power_watts", {}, watts);
    out.gauge("gpu_fan_speed_rpm", {"1"}, rpm);
    out.count("gpu_pcie_replays_total", {}, replays);
  }

  bool is_listed = true;
  std::optional<double> watts, rpm;
  std::optional<std::uint64_t> replays;
  bool lost = false;
};

struct TwoSources : VirtualRuntime {
  TwoSources() {
    add(leader.source("leader", {.gpu = "g", .model = "Exact"}));
    add(follower.source("follower", {.gpu = "g", .model = "Rough", .index = "3"}));
  }

  Witness leader;
  Witness follower;
};

}  // namespace

TEST_CASE("the workloads of a probe that was replaced are forgotten") {
  const ProbeId probe{.gpu = "g"};
  const auto key =
      series_key("gpu_process_busy_seconds_total", {"render"}, Group({.process = "a"}));
  const Instant later = after({}, std::chrono::minutes(11));
  Account account("g");
  account.attach(probe, "test", {});
  account.post(probe, {.complete = true, .rises = {{key, 5}}});
  account.post(probe, {.time = later, .complete = true});
  account.forget_old(later);
  account.post(probe, {.time = later, .complete = true, .rises = {{key, 1}}});
  DeviceView view;
  account.describe(later, {}, view);
  CHECK(view.value(key.metric) == 1);
}

TEST_CASE_METHOD(TwoSources, "two sources give one set of series, never a sum") {
  leader.watts = 100;
  follower.watts = 90, follower.rpm = 1200;
  tick(3);
  const auto page = scrape();
  CHECK(page[R"(gpu_info{model="Exact",index="3",kind="gpu"})"] == 1);
  CHECK(page["gpu_power_watts"] == 100);
  CHECK(page["gpu_energy_joules_total"] == near(200));
  CHECK(page[R"(gpu_fan_speed_rpm{fan="1"})"] == 1200);
  CHECK(page.count("gpu_accounting_info") == 1);
}

TEST_CASE_METHOD(TwoSources, "an owner keeps its series when it cannot read it") {
  leader.watts = 100, follower.watts = 90;
  tick();
  leader.watts.reset();
  CHECK_FALSE(scrape().has("gpu_power_watts"));
}

TEST_CASE_METHOD(TwoSources, "totals carry on when the leader takes a series over") {
  follower.watts = 90, follower.replays = 7;
  tick(3);
  leader.watts = 100, leader.replays = 5;
  tick(2);
  leader.replays = 6;
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == near(280));
  CHECK(page["gpu_pcie_replays_total"] == 8);
}

TEST_CASE_METHOD(TwoSources, "gpu_up follows the leader: gauges are withheld and totals kept") {
  leader.watts = 100, follower.rpm = 1200;
  tick(2);
  leader.lost = true;
  auto page = scrape();
  CHECK(page["gpu_up"] == 0);
  CHECK(page["gpu_energy_joules_total"] == near(100));
  CHECK(page.count("gpu_power") + page.count("gpu_fan") + page.count("gpu_suspended") == 0);

  leader.lost = false, follower.lost = true;
  page = scrape();
  CHECK(page["gpu_up"] == 1);
  CHECK(page["gpu_power_watts"] == 100);
  CHECK(page.count("gpu_fan") == 0);
}

TEST_CASE_METHOD(TwoSources, "a detached source leads nothing and owns nothing") {
  leader.watts = 100, leader.replays = 4;
  follower.watts = 90, follower.replays = 4;
  tick(6);
  leader.lost = true;
  tick(4);
  CHECK(scrape()["gpu_up"] == 0);
  leader.is_listed = false;
  tick();
  const double joules = scrape()["gpu_energy_joules_total"];
  CHECK(joules >= 500);
  tick(2);
  const auto page = scrape();
  CHECK(page["gpu_up"] == 1);
  CHECK(page[R"(gpu_info{model="Rough",index="3",kind="gpu"})"] == 1);
  CHECK(page["gpu_power_peak_watts"] == 90);
  CHECK(page["gpu_energy_joules_total"] == near(joules + 180));
  CHECK(page["gpu_pcie_replays_total"] == 4);
  CHECK(page.has(R"(gpu_accounting_info{quantity="energy",source="follower",method="sampled"})"));
}

TEST_CASE_METHOD(TwoSources, "error counts show old faults and survive a reset") {
  leader.replays = 40;
  CHECK(scrape()["gpu_pcie_replays_total"] == 40);
  leader.replays = 2;
  CHECK(scrape()["gpu_pcie_replays_total"] == 42);
}

TEST_CASE_METHOD(TwoSources, "a vanished GPU is down for 15 minutes, and can return") {
  leader.watts = 100;
  tick(10);
  leader.is_listed = follower.is_listed = false;
  tick(14 * 60);
  const auto while_away = scrape();
  CHECK(while_away["gpu_up"] == 0);
  CHECK(while_away[R"(gpu_info{model="Exact",index="3",kind="gpu"})"] == 1);
  CHECK(while_away["gpu_energy_joules_total"] == near(900));

  SECTION("it stays away") {
    tick(75);
    CHECK(scrape().count("gpu_") == 0);
  }
  SECTION("it returns") {
    leader.is_listed = true;
    tick(76);
    const auto page = scrape();
    CHECK(page["gpu_up"] == 1);
    CHECK(page["gpu_energy_joules_total"] == near(900 + 75 * 100));
  }
}

TEST_CASE("a group's peak memory outlasts the moment by a minute") {
  VirtualRuntime runtime;
  double bytes = 900;
  runtime.add(scripted_device(
      "g", {.read = [&](Depth, Reading& out) {
        out.clients = {
            {.id = "1", .group = Group({.process = "a"}), .memory_bytes = {{"vram", bytes}}},
            {.id = "2", .group = Group({.process = "a"}), .memory_bytes = {{"vram", 100}}}};
      }}));
  runtime.tick(2);
  bytes = 50;
  runtime.tick(40);
  const std::string peak = R"(gpu_process_memory_peak_bytes{pool="vram",process="a"})";
  CHECK(runtime.scrape()[peak] == 1000);
  runtime.tick(40);
  CHECK(runtime.scrape()[peak] == 150);
}

}  // namespace gputally::test
