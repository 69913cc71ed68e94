#include <random>

#include "tests/collectors/drm/machine.h"

namespace gputally::test {
namespace {

struct TableGpu : Machine {
  TableGpu() { plug_pci("amdgpu", "1002:74A1", {}); }
  void show(const Table& table) const { set({{"gpu_metrics", table.bytes()}}); }

  double throttled(const std::string& reason) {
    return scrape()["gpu_throttled_seconds_total{reason=\"" + reason + "\"}"];
  }
};

}  // namespace

TEST_CASE_METHOD(TableGpu, "all ones is absent in every version") {
  const auto [format, last] = GENERATE(table<unsigned, unsigned>({{1, 9}, {2, 4}, {3, 0}}));
  start();
  for (unsigned content = 0; content <= last; ++content) {
    show(Table(format, content, 400));
    CHECK(scrape().count("gpu_") == 4);  // info, up, suspended and health
  }
  CHECK(dropped() == 0);
}

TEST_CASE_METHOD(TableGpu, "version 1.0 is decoded, and sysfs still comes first") {
  show(Table(1, 0, 80).set(16, 45).set(22, 0).set(28, 70).set(34, 120).set(74, 16, 1).set(75, 80,
                                                                                          1));
  set({{"gpu_busy_percent", "65\n"}});
  const auto page = start();
  CHECK(page["gpu_utilization_ratio"] == 0.65);
  CHECK(page["gpu_power_watts"] == 120);
  CHECK(page.count("gpu_temperature_celsius") == 1);
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 45);
  CHECK(page["gpu_pcie_link_generation"] == 3);
}

TEST_CASE_METHOD(TableGpu, "an unknown or cut table gives no zeros") {
  set({{"gpu_busy_percent", "65\n"}});
  SECTION("unknown") { show(Table(1, 77, 120).set(4, 0, 8).set(22, 50)); }
  SECTION("shorter than its header says") {
    set({{"gpu_metrics", Table(1, 3, 120).set(22, 50).bytes().substr(0, 23)}});
  }
  SECTION("longer than its header says") { show(Table(1, 3, 120).set(22, 50).set(0, 20)); }
  const auto page = start();
  CHECK(page["gpu_utilization_ratio"] == 0.65);
  CHECK(page.count("gpu_power") + page.count("gpu_temperature") == 0);
}

TEST_CASE_METHOD(TableGpu, "an APU's figures are taken only where their unit is certain") {
  show(Table(2, 2, 128).set(4, 8175).set(28, 6457).set(40, 18844));
  auto page = start();
  CHECK(page["gpu_utilization_ratio"] == 0.6457);
  CHECK(page["gpu_power_watts"] == 18.844);
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 81.75);
  CHECK(page.count("gpu_rail_power_watts") == 0);
  show(Table(2, 2, 128).set(28, 79).set(40, 19).set(46, 585));
  page = scrape();
  CHECK(page.count("gpu_utilization_ratio") + page.count("gpu_power_watts") == 0);
  CHECK(page[R"(gpu_rail_power_watts{rail="graphics"})"] == 0.585);
}

TEST_CASE_METHOD(TableGpu, "a gated core's target clock is not its clock") {
  show(Table(1, 3, 120).set(16, 0).set(40, 0).set(54, 1200));
  CHECK(start()[R"(gpu_clock_hertz{domain="core"})"] == 0);
}

TEST_CASE_METHOD(TableGpu, "the hotspot throttle bit counts only near the limit") {
  constexpr std::uint64_t hotspot = 1ULL << 36U;
  const auto [celsius, bits, power, thermal] =
      GENERATE_COPY(table<unsigned, std::uint64_t, double, double>({{37, hotspot, 0, 0},
                                                                    {80, hotspot | 1, 2, 0},
                                                                    {108, hotspot, 0, 2},
                                                                    {50, 1ULL << 34U, 0, 2}}));
  set({{"hwmon/hwmon0/temp2_input", "0"},
       {"hwmon/hwmon0/temp2_label", "junction"},
       {"hwmon/hwmon0/temp2_crit", "110000"}});
  show(Table(1, 3, 120).set(6, celsius).set(68, 0x4002, 4).set(112, bits, 8));
  start();
  tick(2);
  CHECK(throttled("power") == near(power));
  CHECK(throttled("thermal") == near(thermal));
}

TEST_CASE_METHOD(TableGpu, "RDNA's energy accumulator is not trusted") {
  show(Table(1, 3, 120).set(22, 36).set(24, 17691682, 8));
  start();
  tick(2);
  CHECK(scrape()["gpu_energy_joules_total"] == near(72));
}

TEST_CASE_METHOD(TableGpu,
                 "an Instinct gives energy, throttled time and link traffic from counters") {
  Table table(1, 6, 1664);
  show(table.set(16, 1 << 20, 8)
           .set(32, 0xFFFFFF00, 4)
           .set(40, 0, 4)
           .set(44, 0, 4)
           .set(52, 0, 4)
           .set(136, 10, 8));
  start();
  show(table.set(16, (1 << 20) + 600 * 65536, 8)
           .set(32, 744, 4)
           .set(40, 250, 4)
           .set(44, 300, 4)
           .set(52, 400, 4)
           .set(136, 14, 8));
  tick();
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == 600);
  CHECK(page[R"(gpu_link_received_bytes_total{link="1"})"] == 4096);
  CHECK(page.count("gpu_link_") == 1);
  CHECK(throttled("power") == near(0.25));
  CHECK(throttled("thermal") == near(0.4));  // the two causes may overlap
}

TEST_CASE_METHOD(TableGpu, "version 1.9 is walked by its tags") {
  const auto tag = [](std::uint64_t id, std::uint64_t type, std::uint64_t count) {
    return 3U << 24U | type << 20U | id << 10U | count;
  };
  Table table(1, 9, 69);
  table.set(4, 5, 4);
  table.set(8, tag(900, 0, 3), 8);             // unknown, and leaves the rest unaligned
  table.set(19, tag(0, 2, 1), 8).set(27, 71);  // hotspot
  table.set(29, tag(33, 2, 2), 8).set(37, 2100).set(39, 2090);
  table.set(41, tag(3, 4, 1), 8).set(49, 640, 4);  // power
  table.set(53, tag(25, 6, 1), 8).set(61, 9, 8);   // replays
  show(table);
  const auto page = start();
  CHECK(page[R"(gpu_temperature_celsius{sensor="hotspot"})"] == 71);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 2.1e9);
  CHECK(page["gpu_power_watts"] == 640);
  CHECK(page["gpu_pcie_replays_total"] == 9);
}

TEST_CASE_METHOD(TableGpu, "random tables never take the GPU down") {
  std::mt19937 random(7);
  start();
  for (int round = 0; round < 300; ++round) {
    const std::size_t size = 4 + random() % 400;
    Table table(1 + random() % 2, random() % 10, size);
    for (std::size_t i = 4; i < size; ++i) table.set(i, random() % 3 == 0 ? random() : 0, 1);
    show(table);
    REQUIRE(scrape()["gpu_up"] == 1);
  }
}

}  // namespace gputally::test
