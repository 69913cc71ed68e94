#include "host/text.h"
#include "tests/collectors/ioreport/mac.h"
#include "tests/support/data.h"
#include "tests/support/golden.h"

namespace gputally::test {
namespace {

struct Phase {
  double busy = 0, seconds = 0, cycles = 0, joules = 0, host_seconds = 0;
  int windows = 0;
};

// A real M4 Max under stepped load, played back window by window.
struct Staircase : FakeMac {
  void play(const Path& folder) {
    std::vector<std::uint32_t> clocks{338,  618,  796,  924,  952,  1056, 1062, 1182,
                                      1182, 1312, 1242, 1380, 1326, 1470, 1578};
    for (auto& clock : clocks) clock *= 1'000'000;
    set_clock_table(clocks);
    const auto states = read_rows(folder / "ioreport-states.csv", ",");
    const auto windows = read_rows(folder / "ioreport-energy.csv", ",");
    const auto starts = read_rows(folder / "phases.csv", ",");
    for (std::size_t row = 1; states[row][1] == states[1][1]; ++row)
      add_ticks(states[row][5], states[row][7], 0);
    channel("Energy Model", "GPU Energy", "nJ");
    channel("Energy Model", "DRAM", "mJ");
    Page before = start();

    std::size_t row = 1;
    for (std::size_t index = 1; index < windows.size(); ++index) {
      const auto& window = windows[index];
      for (; row < states.size() && states[row][1] == window[1]; ++row)
        add_ticks(states[row][5], states[row][7], std::stod(states[row][8]));
      mac.groups["Energy Model"][0].value += std::stoll(window[14]);
      wait(std::stod(window[2]));
      const Page page = scrape();
      const auto rise = [&](const char* series) { return page[series] - before[series]; };
      const auto add_to = [&](Phase& phase) {
        phase.busy += rise("gpu_busy_seconds_total");
        phase.seconds += rise("gpu_busy_seconds_total") + rise("gpu_idle_seconds_total");
        phase.cycles += rise("gpu_busy_seconds_total") * page[core_hertz];
        phase.joules += rise("gpu_energy_joules_total");
        phase.host_seconds += std::stod(window[2]);
        ++phase.windows;
      };
      add_to(phases["all"]);
      for (std::size_t i = 1; i + 1 < starts.size(); ++i) {
        const double stamp = std::stod(window[1]);
        if (stamp >= std::stod(starts[i][0]) + 1.5e9 && stamp <= std::stod(starts[i + 1][0]) - 1e9)
          add_to(phases[starts[i][1]]);
      }
      before = page;
    }
  }

  std::map<std::string, Phase> phases;
};

}  // namespace

TEST_CASE_METHOD(Staircase, "a real M4 Max's recording gives what powermetrics reported") {
  const auto folder = test_data("apple/m4max-staircase");
  if (!folder) return;
  play(*folder);
  CHECK(phases["all"].seconds == near(60.735611));
  CHECK(phases["all"].busy == near(32.790246));
  CHECK(phases["all"].joules == near(29.632750629));
  CHECK(phases["all"].cycles / phases["all"].busy == Approx(762.0058e6).epsilon(1e-7));
  CHECK(scrape()[R"(gpu_throttled_seconds_total{reason="thermal"})"] == 0);

  int checked = 0;
  for (const auto& row : read_rows(folder->parent_path() / "SOURCES.md", "|")) {
    if (row.size() != 8 || !phases.contains(row[0])) continue;
    CAPTURE(row[0], ++checked);
    const Phase& phase = phases[row[0]];
    CHECK(phase.windows == std::stoi(row[1]));
    const std::array ours{100 * phase.busy / phase.seconds, phase.cycles / phase.busy / 1e6,
                          phase.joules / phase.host_seconds};
    for (std::size_t i = 0; i < ours.size(); ++i) {
      CHECK(ours[i] == Approx(std::stod(row[2 + 2 * i])).epsilon(0.001));
      CHECK(ours[i] == Approx(std::stod(row[3 + 2 * i])).epsilon(0.035));  // powermetrics
    }
  }
  CHECK(checked == 7);
}

TEST_CASE_METHOD(Staircase, "that recording gives its golden page") {
  const auto folder = test_data("apple/m4max-staircase");
  if (!folder) return;
  play(*folder);
  const Page page = scrape(true);
  CHECK(page_text(page) == golden_text("apple-m4max", page));
}

TEST_CASE_METHOD(FakeMac, "real channel lists give each rail once per die") {
  const auto [chip, dies, rails] =
      GENERATE(table<std::string, double, std::size_t>({{"m1_ultra", 2, 4}, {"m5_max", 1, 3}}));
  const auto file = test_data("apple/energy-channels/" + chip + "_energy_model.tsv");
  if (!file) return;
  auto& channels = mac.groups["Energy Model"];
  for (const auto& row : read_rows(*file, "\t")) {
    if (row[0][0] != '#') channels.push_back({row[0], row[1]});
  }
  start();
  for (auto& each : channels) each.value += 1000;
  tick();
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == 1e-6);
  for (const char* name : {"ane", "cpu", "dram"}) CHECK(page[rail(name)] == dies);
  CHECK(page.count("gpu_rail") == rails);
}

TEST_CASE_METHOD(FakeMac, "real SMC dumps give their temperatures") {
  const auto [chip, highest, mean] =
      GENERATE(table<std::string, double, double>({{"a18", 68.088, 65.067},
                                                   {"m1-ultra", 42.240, 36.581},
                                                   {"m2-max", 36.848, 33.271},
                                                   {"m3-max-2", 0, 0},
                                                   {"m4-pro", 57.157, 52.292},
                                                   {"m5-max-2", 19.891, 19.690}}));
  const auto file = test_data("apple/smc/report-" + chip + ".txt");
  if (!file) return;
  for (const auto& row : read_rows(*file, "[]()")) {  // "Tg04  [flt ]  (bytes 6e a3 08 42)"
    auto& [type, bytes] = mac.smc[(row[0] + "  ").substr(0, 4)];
    type = (row.at(1) + " ").substr(0, 4);
    for (const auto word : split(row.back(), " ")) {
      if (const auto byte = parse_integer<unsigned>(word, 16)) bytes += static_cast<char>(*byte);
    }
  }
  const auto page = start();
  REQUIRE(page.count("gpu_temperature") == (mean == 0 ? 0U : 2U));
  if (mean == 0) return;
  CHECK(page[core_celsius] == Approx(mean).margin(0.001));
  CHECK(page[R"(gpu_temperature_celsius{sensor="hotspot"})"] == Approx(highest).margin(0.001));
}

}  // namespace gputally::test
