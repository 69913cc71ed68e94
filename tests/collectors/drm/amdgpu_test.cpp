#include "tests/collectors/drm/machine.h"

namespace gputally::test {
namespace {

struct Radeon : Machine {
  Radeon() { plug_pci("amdgpu", "1002:7480", {}); }
};

const std::string core_clock = R"(gpu_clock_hertz{domain="core"})";
const std::string memory_clock = R"(gpu_clock_hertz{domain="memory"})";

}  // namespace

TEST_CASE_METHOD(Radeon, "sysfs values arrive in base units") {
  set({{"gpu_busy_percent", "25\n"},
       {"mem_busy_percent", "10\n"},
       {"vcn_busy_percent", "50\n"},
       {"mem_info_vram_used", "5000000000\n"},
       {"mem_info_gtt_total", "8000000000\n"},
       {"pcie_replay_count", "3\n"},
       {"ras/umc_err_count", "ue: 1\nce: 20\nde: 2\n"},
       {"ras/gfx_err_count", "ue: 0\nce: 4\n"}});
  tree.write(device / "hwmon/hwmon3", {{"temp7_input", "61500\n"},
                                       {"temp7_label", "junction\n"},
                                       {"temp7_crit", "110000\n"},
                                       {"temp7_emergency", "115000\n"},
                                       {"power1_cap", "200000000\n"},
                                       {"pwm1", "51\n"},
                                       {"fan1_input", "0\n"},
                                       {"in0_input", "806\n"},
                                       {"in0_label", "vddgfx\n"},
                                       {"freq1_input", "96000000\n"},
                                       {"freq1_label", "mclk\n"}});
  start();
  tick(4);
  const auto page = scrape();
  for (const auto& [series, value] : std::map<std::string, double>{
           {"gpu_busy_seconds_total", 1},
           {"gpu_memory_busy_seconds_total", 0.4},
           {R"(gpu_engine_busy_seconds_total{engine="video"})", 2},
           {R"(gpu_memory_used_bytes{pool="vram"})", 5e9},
           {R"(gpu_memory_size_bytes{pool="system"})", 8e9},
           {R"(gpu_temperature_celsius{sensor="hotspot"})", 61.5},
           {R"(gpu_temperature_limit_celsius{sensor="hotspot"})", 110},
           {R"(gpu_temperature_shutdown_celsius{sensor="hotspot"})", 115},
           {"gpu_power_limit_watts", 200},
           {R"(gpu_fan_speed_ratio{fan="1"})", 0.2},
           {R"(gpu_fan_speed_rpm{fan="1"})", 0},
           {R"(gpu_voltage_volts{rail="core"})", 0.806},
           {memory_clock, 96e6},
           {"gpu_pcie_replays_total", 3},
           {R"(gpu_memory_errors_total{severity="correctable"})", 20},
           {R"(gpu_memory_errors_total{severity="uncorrectable"})", 1},
           {R"(gpu_memory_errors_total{severity="deferred"})", 2},
           {R"(gpu_block_errors_total{block="gfx",severity="correctable"})", 4}}) {
    CAPTURE(series);
    CHECK(page[series] == near(value));
  }
  CHECK_FALSE(page.has(core_clock));
}

TEST_CASE_METHOD(Radeon, "power is the average or the input, and never two rails added") {
  set({{"hwmon/hwmon0/power1_input", "4000000\n"}, {"hwmon/hwmon0/power2_average", "3000000\n"}});
  CHECK(start()["gpu_power_watts"] == 4);
  set({{"hwmon/hwmon0/power1_average", "3200000\n"}});
  CHECK(scrape()["gpu_power_watts"] == 3.2);
}

TEST_CASE_METHOD(Radeon, "a starred core level is no measurement, but deep sleep is") {
  set({{"pp_dpm_sclk", "0: 852Mhz *\n1: 1590Mhz \n"}});
  CHECK_FALSE(start().has(core_clock));
  set({{"pp_dpm_sclk", "S: 19Mhz *\n1: 500MHz\n2: 2100mhz  \n"}});
  const auto page = scrape();
  CHECK(page[core_clock] == 19e6);
  CHECK(page[R"(gpu_clock_max_hertz{domain="core"})"] == 2.1e9);
}

TEST_CASE_METHOD(Radeon, "an APU's memory clock is the starred level, if the stars agree") {
  set({{"pp_dpm_mclk", "0: 400Mhz \n1: 687Mhz *\n2: 687Mhz *\n"}});
  CHECK(start()[memory_clock] == 687e6);
  set({{"pp_dpm_mclk",
        GENERATE("0: 400Mhz \n1: 800Mhz \n", "0: 400Mhz *\n1: 800Mhz *\n", "*\n:*")}});
  CHECK_FALSE(scrape().has(memory_clock));
}

TEST_CASE_METHOD(Radeon, "an old chip that says only 0 or 100 is averaged") {
  start();
  for (int i = 0; i < 10; ++i) {
    set({{"gpu_busy_percent", i % 2 == 0 ? "0\n" : "100\n"}});
    tick();
  }
  CHECK(scrape()["gpu_utilization_ratio"] == near(0.5));
}

TEST_CASE_METHOD(Machine, "the link at the slot is the upstream port's") {
  plug_pci("amdgpu", "1002:747E", link_files("16.0", "16", "16.0", "16"),
           behind_switch(tree, "0x1002", link_files("8.0", "4", "16.0", "8")));
  const auto page = start();
  CHECK(page["gpu_pcie_link_generation"] == 3);
  CHECK(page["gpu_pcie_link_width"] == 4);
  CHECK(page["gpu_pcie_link_max_width"] == 8);
}

TEST_CASE_METHOD(Machine, "another maker's switch is not part of the card") {
  plug_pci("amdgpu", "1002:67DF", link_files("8.0", "4", "8.0", "16"),
           behind_switch(tree, "0x10b5", link_files("16.0", "16", "16.0", "16")));
  CHECK(start()["gpu_pcie_link_width"] == 4);
}

TEST_CASE_METHOD(Radeon, "with the switch hidden, the driver's own link figure is taken") {
  set(link_files("32.0", "16", "32.0", "16"));
  SECTION("from the table") {
    set({{"gpu_metrics", Table(1, 3, 120).set(74, 8).set(76, 160).bytes()}});
  }
  SECTION("from the levels") {
    set({{"pp_dpm_pcie", "0: 2.5GT/s, x1 81Mhz \n1: 16.0GT/s, x8 306Mhz *\n"}});
  }
  const auto page = start();
  CHECK(page["gpu_pcie_link_generation"] == 4);
  CHECK(page["gpu_pcie_link_width"] == 8);
  CHECK(page.count("gpu_pcie_link_max") == 0);
}

TEST_CASE_METHOD(Machine, "an MI300's error counts come from its ACA files, and only once") {
  plug_pci("amdgpu", "1002:74A1",
           {{"ras/aca_umc", "ue: 1\nce: 20\nde: 3\n"},
            {"ras/umc_err_count", "ue: 0\nce: 0\n"},
            {"ras/aca_xgmi_wafl", "ue: 0\nce: 4\nde: 0\n"}});
  const auto page = start();
  CHECK(page[R"(gpu_memory_errors_total{severity="correctable"})"] == 20);
  CHECK(page[R"(gpu_memory_errors_total{severity="deferred"})"] == 3);
  CHECK(page[R"(gpu_block_errors_total{block="xgmi_wafl",severity="correctable"})"] == 4);
}

TEST_CASE_METHOD(Radeon, "bad pages are counted past the first page of their list") {
  std::string rows;
  for (int i = 0; i < 300; ++i) rows += "0x00000001 : 0x00001000 : R\n";
  set({{"ras/gpu_vram_bad_pages", ""}});
  CHECK(start()[R"(gpu_memory_retired_pages_total{severity="uncorrectable"})"] == 0);
  set({{"ras/gpu_vram_bad_pages", rows + "0x00000002 : 0x00001000 : P\n"}});
  tick(10);
  const auto page = scrape();
  CHECK(page[R"(gpu_memory_retired_pages_total{severity="uncorrectable"})"] == 301);
  CHECK(page["gpu_memory_page_retirement_pending"] == 1);
  CHECK(page["gpu_memory_page_retirement_failed"] == 0);
}

TEST_CASE_METHOD(Radeon, "power in the wrong unit is dropped, explained, and makes no energy") {
  set({{"hwmon/hwmon0/power1_input", "12000\n"}});
  start();
  tick(3);
  const auto page = scrape();
  CHECK(page.count("gpu_power") + page.count("gpu_energy") == 0);
  CHECK(page.has(R"(gputally_missing_info{what="power",cause="garbled"})"));
  CHECK(dropped() > 0);
  set({{"hwmon/hwmon0/power1_input", "1000000\n"}});
  CHECK(scrape()["gpu_power_watts"] == 1);
}

TEST_CASE_METHOD(Machine, "0 degrees are believed only where the other sensors are cold too") {
  const auto [core, is_believed] =
      GENERATE(table<std::string, bool>({{"48000\n", false}, {"3000\n", true}}));
  plug_pci("amdgpu", "1002:7340",
           {{"hwmon/hwmon0/temp1_input", core},
            {"hwmon/hwmon0/temp3_input", "0\n"},
            {"hwmon/hwmon0/temp3_label", "mem\n"}});
  CHECK(start().has(R"(gpu_temperature_celsius{sensor="memory"})") == is_believed);
}

}  // namespace gputally::test
