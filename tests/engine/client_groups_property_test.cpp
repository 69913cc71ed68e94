#include <random>

#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

// Processes that are born, work, dip, pass their client to a child and exit.
struct Churn {
  void step(std::size_t births, unsigned names) {
    std::erase_if(clients, [&](const Client&) { return random() % 3 == 0; });
    const auto any_name = [&] { return Group({.process = std::to_string(random() % names)}); };
    for (std::size_t i = 0; i < births; ++i) {
      clients.push_back({.id = std::to_string(born++),
                         .group = any_name(),
                         .counters = {{"render", 1000}},
                         .memory_bytes = {{"vram", 1}}});
    }
    for (auto& client : clients) {
      if (random() % 20 == 0) client.group = any_name();
      client.counters[0].raw += random() % 4 == 0 ? -(random() % 100) : random() % 20'000'000;
    }
    joules += random() % 300;
  }

  std::mt19937_64 random;
  std::vector<Client> clients;
  std::size_t born = 0;
  std::uint64_t joules = 0;
};

// Adds up every rise, through the expiry of series.
struct Totals {
  // Returns a series that fell, if any.
  std::string take(const Page& page) {
    std::map<std::string, double> next;
    for (const auto& [series, value] : page.values()) {
      if (series.find("_total") == std::string::npos) continue;
      if (value < last[series]) return series;
      risen[series.substr(0, series.find('{'))] += value - last[series];
      next[series] = value;
    }
    last = std::move(next);
    return {};
  }

  std::map<std::string, double> last;
  std::map<std::string, double> risen;
};

}  // namespace

TEST_CASE("under churn no series falls, energy adds up, and series stay bounded") {
  Churn churn{.random = std::mt19937_64(GENERATE(1U, 2U, 3U))};
  VirtualRuntime runtime(VirtualRuntime::in_step(8));
  runtime.add(scripted_device("g", {.read = [&](Depth, Reading& out) {
                                out.gauge("gpu_utilization_ratio", {},
                                          static_cast<double>(churn.random() % 100) / 100);
                                out.counter("gpu_energy_joules_total", {}, churn.joules, {});
                              }}));
  Device lane =
      scripted_device("g", {.read = [&](Depth, Reading& out) { out.clients = churn.clients; }});
  lane.lane = Lane::background;
  runtime.add(lane);

  Totals totals;
  for (int second = 0; second < 800; ++second) {
    if (second < 790) churn.step(churn.random() % 3, 5000);
    runtime.wait(0.3);
    const auto page = runtime.scrape();
    REQUIRE(totals.take(page).empty());
    REQUIRE(page.count("gpu_process_") <= std::size_t{4} * 9);
    runtime.tick();
  }
  CHECK(totals.risen["gpu_process_estimated_energy_joules_total"] > 0);
  CHECK(totals.risen["gpu_process_estimated_energy_joules_total"] +
            totals.risen["gpu_unattributed_energy_joules_total"] ==
        Approx(totals.risen["gpu_energy_joules_total"]));
}

TEST_CASE("100,000 short-lived processes leave series and baselines bounded") {
  Churn churn;
  ClientGroups groups(64);
  ClientTimes times;
  std::size_t dropped = 0;
  for (Instant now; churn.born < 100'000; now += std::chrono::seconds(2)) {
    churn.clients.clear();
    churn.step(200, 1'000'000);
    Statement statement{.time = now};
    groups.advance({now}, {.clients = churn.clients}, statement);
    REQUIRE(statement.rises.size() + statement.gauges.size() <= std::size_t{4} * 65 + 4);
    times.begin(churn.clients, now);
    for (const auto& client : churn.clients) times.advance(client, dropped);
    REQUIRE(times.remembered() <= 4096 + 2 * 200);
  }
}

}  // namespace gputally::test
