// GPUs behind one vendor's library, which the test can make crash, hang and dawdle.
#pragma once

#include <map>

#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {

struct Server : VirtualRuntime {
  static constexpr double watts = 300;

  // Where a card's fault shows.
  enum class Site { search, main, background };
  using Fault = std::function<void()>;

  explicit Server(int card_count = 8) : VirtualRuntime(Policy{}), cards(card_count) {
    add(scripted_source(
        "vendor", [this](Search& search) { return discover(search); }, true));
  }

  static std::string name(int card) { return "g" + std::to_string(100 + card); }
  static void crash() { throw Crash{}; }
  static void hang() { throw Hang{}; }

  void fail_everywhere(int card, const Fault& fault) {
    for (const Site site : {Site::search, Site::main, Site::background})
      faults[{card, site}] = fault;
  }

  // As a scraper with Prometheus's default timeout sees it.
  Page page() { return scrape(true); }
  static double of(const Page& page, const std::string& family, int card) {
    return page[family + "{gpu=\"" + name(card) + "\"}"];
  }
  static double restarts(const Page& page, const std::string& cause) {
    return page[R"(gputally_helper_restarts_total{source="vendor",cause=")" + cause + "\"}"];
  }
  // One character a card: "1", "0", or "-" for no series.
  std::string ups() {
    const Page now = page();
    std::string all;
    for (int card = 0; card < cards; ++card) {
      const std::string series = "gpu_up{gpu=\"" + name(card) + "\"}";
      all += now.has(series) ? std::to_string(static_cast<int>(now[series])) : "-";
    }
    return all;
  }
  // How many seconds it takes, scraping twice a second; at most `longest`, and one more.
  double seconds_until(const std::string& wanted_ups, double longest = 120) {
    const Instant start = now();
    const auto passed = [&] { return Seconds(now() - start).count(); };
    while (ups() != wanted_ups && passed() <= longest) run_for(0.5);
    return passed();
  }

  int cards;
  std::map<std::pair<int, Site>, Fault> faults;
  Fault on_start = [] {};
  std::map<Depth, double> read_seconds;  // in the main lane
  double background_seconds = 0;
  bool is_spent = false;
  int searches = 0;

 private:
  void ask(int card, Site site) {
    if (const auto fault = faults.find({card, site}); fault != faults.end()) fault->second();
  }

  Device device(int card, Lane lane) {
    const auto read_main = [this, card](Depth depth, Reading& out) {
      ask(card, Site::main);
      wait(read_seconds[depth]);
      const double joules = watts * Seconds(now().time_since_epoch()).count();
      out.counter("gpu_energy_joules_total", {}, static_cast<std::uint64_t>(joules * 1e3),
                  {.per_unit = 1e3});
      out.gauge("gpu_utilization_ratio", {}, 0.5);
      if (depth == Depth::full) out.gauge("gpu_temperature_celsius", {}, 50);
    };
    const auto read_background = [this, card](Depth, Reading& out) {
      ask(card, Site::background);
      wait(background_seconds);
      out.count("gpu_pcie_replays_total", {}, 7);
      out.gauge("gpu_memory_row_remap_pending", {}, 0);
    };
    Device made = lane == Lane::main ? scripted_device(name(card), {read_main})
                                     : scripted_device(name(card), {read_background});
    made.lane = lane;
    made.subject = lane == Lane::main ? "" : "errors";
    made.step = "step " + name(card);
    return made;
  }

  Discovery discover(Search& search) {
    ++searches;
    Discovery found{.is_spent = is_spent};
    for (int card = 0; card < cards; ++card) {
      for (const Lane lane : {Lane::main, Lane::background})
        found.devices.push_back(device(card, lane));
    }
    search.expect(found.devices);
    on_start();
    for (int card = 0; card < cards; ++card) {
      if (search.begin_step("step " + name(card))) ask(card, Site::search);
    }
    return found;
  }
};

}  // namespace gputally::test
