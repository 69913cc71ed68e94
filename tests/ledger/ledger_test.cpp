#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"

namespace gputally::test {
namespace {

struct Witness {
  Device device(const Identity& identity) {
    auto made = scripted_device("g", {.read = [this](Depth, Reading& out) {
                                  if (lost) out.lost = "gone";
                                  out.gauge("gpu_power_watts", {}, watts);
                                  out.gauge("gpu_fan_speed_rpm", {"1"}, rpm);
                                  out.count("gpu_pcie_replays_total", {}, replays);
                                }});
    made.identity = identity;
    return made;
  }

  std::optional<double> watts, rpm;
  std::optional<std::uint64_t> replays;
  bool lost = false;
};

struct TwoSources : Rig {
  TwoSources() {
    add(leader.device({.gpu = "g", .model = "Exact"}), "leader");
    add(follower.device({.gpu = "g", .model = "Rough", .index = "3"}), "follower");
  }

  Witness leader;
  Witness follower;
};

}  // namespace

TEST_CASE("the workloads of a probe that was replaced are forgotten") {
  const FeedId feed{"g"};
  const SeriesKey key = series_key("gpu_process_busy_seconds_total", {"render"}, R"(process="a")");
  const Instant later = after({}, std::chrono::minutes(11));
  Ledger ledger;
  ledger.attach(feed, "test", {});
  ledger.post(feed, {.complete = true, .rises = {{key, 5}}});
  ledger.post(feed, {.time = later, .complete = true});
  ledger.forget_old(later);
  ledger.post(feed, {.time = later, .complete = true, .rises = {{key, 1}}});
  Page page;
  ledger.visit(later, {}, page.collector());
  CHECK(page[R"(gpu_process_busy_seconds_total{engine="render",process="a"})"] == 1);
}

TEST_CASE_METHOD(TwoSources, "two sources give one set of series, never a sum") {
  leader.watts = 100;
  follower.watts = 90, follower.rpm = 1200;
  tick(3);
  const auto page = scrape();
  CHECK(page[R"(gpu_info{model="Exact",index="3"})"] == 1);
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

TEST_CASE_METHOD(TwoSources, "being late for one scrape changes nothing for the next") {
  leader.watts = 100;
  tick(2);
  Page hasty;
  ledger().visit(now(), {{"g", Rank{0}}}, hasty.collector());
  CHECK(hasty["gpu_up"] == 0);
  CHECK_FALSE(hasty.has("gpu_power_watts"));
  tick();
  CHECK(scrape()["gpu_energy_joules_total"] == near(200));
}

TEST_CASE_METHOD(TwoSources, "error counts show old faults and survive a reset") {
  leader.replays = 40;
  CHECK(scrape()["gpu_pcie_replays_total"] == 40);
  leader.replays = 2;
  CHECK(scrape()["gpu_pcie_replays_total"] == 42);
}

TEST_CASE_METHOD(TwoSources, "a vanished GPU is down for 15 minutes, and can return") {
  leader.watts = 100;
  tick(2);
  for (const int rank : {0, 1}) ledger().detach({"g", Rank{rank}}, now());
  wait(14 * 60);
  ledger().forget_old(now());
  CHECK(scrape()["gpu_up"] == 0);

  SECTION("it stays away") {
    wait(61);
    ledger().forget_old(now());
    CHECK(scrape().values().empty());
  }
  SECTION("it returns") {
    ledger().attach({"g", Rank{0}}, "leader", {.gpu = "g"});
    wait(61);
    ledger().forget_old(now());
    const auto page = scrape();
    CHECK(page["gpu_up"] == 1);
    CHECK(page["gpu_energy_joules_total"] == near(100));
  }
}

}  // namespace gputally::test
