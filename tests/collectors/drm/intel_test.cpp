#include "tests/collectors/drm/machine.h"
#include "tests/fakes/intel_kernel.h"

namespace gputally::test {
namespace {

struct Arc : Machine {
  void plug_i915() {
    plug_pci("i915", "8086:56A5", {{"drm/renderD128/dev", ""}});
    tree.write(node / "gt/gt0", {{"rps_act_freq_mhz", "600\n"},
                                 {"rps_cur_freq_mhz", "2400\n"},
                                 {"rc6_residency_ms", "4294967000\n"},
                                 {"rc6_enable", "1\n"},
                                 {"throttle_reason_status", "1\n"},
                                 {"throttle_reason_pl1", "1\n"},
                                 {"throttle_reason_pl2", "1\n"},
                                 {"throttle_reason_ratl", "0\n"}});
    tree.write("sys/bus/event_source/devices/i915_0000_03_00.0",
               {{"type", "12\n"},
                {"events/rcs0-busy", "config=0x0\n"},
                {"events/rcs0-busy.unit", "ns\n"},
                {"events/vcs0-busy", "config=0x2000\n"},
                {"events/vcs1-busy", "config=0x2010\n"},
                {"events/actual-frequency", "config=0x100000\n"}});
    kernel.counts = {{0x0, 0}, {0x2000, 0}, {0x2010, 0}};
    tree.write("dev/dri/renderD128", "");
  }

  void plug_xe() {
    plug_pci("xe", "8086:E20B",
             {{"drm/renderD128/dev", ""},
              {"tile0/gt0/freq0/act_freq", "0\n"},
              {"tile0/gt0/freq0/cur_freq", "400\n"},
              {"tile0/gt0/gtidle/name", "gt0-rc\n"},
              {"tile0/gt0/gtidle/idle_residency_ms", "0\n"},
              {"tile0/gt1/freq0/act_freq", "1200\n"},
              {"tile0/gt1/gtidle/name", "gt1-mc\n"}});
    tree.write("sys/bus/event_source/devices/xe_0000_03_00.0/type", "12\n");
    for (const auto engine : {xe_render, xe_video})
      kernel.counts[engine | 2] = kernel.counts[engine | 3] = 0;
    tree.write("dev/dri/renderD128", "");
  }

  void xe_second(std::uint64_t render_percent, std::uint64_t video_percent) {
    kernel.counts[xe_render | 2] += render_percent;
    kernel.counts[xe_video | 2] += video_percent;
    for (const auto engine : {xe_render, xe_video}) kernel.counts[engine | 3] += 100;
    kernel.publish();
    tick();
  }

  void set_energy(const std::string& card, const std::string& package) const {
    tree.write(device / "hwmon/hwmon4", {{"energy1_label", "card\n"},
                                         {"energy1_input", card},
                                         {"energy2_label", "pkg\n"},
                                         {"energy2_input", package}});
  }

  static constexpr std::uint64_t xe_render = 0;
  static constexpr std::uint64_t xe_video = 1ULL << 60U | 2U << 20U | 2U << 12U;
  IntelKernel kernel;
};

}  // namespace

TEST_CASE_METHOD(Arc, "i915's PMU gives engine time, and the busiest engine is the GPU's") {
  plug_i915();
  start();
  kernel.counts = {{0x0, 300'000'000}, {0x2000, 600'000'000}, {0x2010, 500'000'000}};
  kernel.publish();
  tick();
  const auto page = scrape();
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="render"})"] == 0.3);
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="video"})"] == 1.1);
  CHECK(page[R"(gpu_engine_capacity{engine="video"})"] == 2);
  CHECK(page["gpu_busy_seconds_total"] == 0.6);
  CHECK(page["gpu_utilization_ratio"] == near(0.6));
}

TEST_CASE_METHOD(Arc, "without CAP_PERFMON only the PMU's series and VRAM in use are lost") {
  plug_i915();
  kernel.perf_errno = EACCES;
  kernel.regions = {{0, 32000, 32000}, {1, 6000, 6000}};
  start();
  tree.write(node / "gt/gt0/rc6_residency_ms", "204\n");  // wrapped
  tick();
  auto page = scrape();
  CHECK(page.count("gpu_utilization") + page.count("gpu_busy") + page.count("gpu_memory_used") ==
        0);
  CHECK(page.has(R"(gputally_missing_info{what="engine busy time",cause="denied"})"));
  CHECK(page[R"(gpu_memory_size_bytes{pool="vram"})"] == 6000);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 6e8);
  CHECK(page[R"(gpu_sleep_residency_seconds_total{state="rc6",gt="0"})"] == 0.5);
  CHECK(page[R"(gpu_throttled_seconds_total{reason="power"})"] == near(1));
  CHECK(page[R"(gpu_throttled_seconds_total{reason="thermal"})"] == 0);

  kernel.perf_errno = 0;
  kernel.regions[1].free_or_used = 4500;
  page = scrape();
  CHECK(page[R"(gpu_memory_used_bytes{pool="vram"})"] == 1500);
  CHECK(page.has("gpu_busy_seconds_total"));
}

TEST_CASE_METHOD(Arc, "under Debian's perf policy the cause is named, and RC6 gives busy time") {
  const bool is_xe = GENERATE(false, true);
  is_xe ? plug_xe() : plug_i915();
  const Path rc6 =
      is_xe ? device / "tile0/gt0/gtidle/idle_residency_ms" : node / "gt/gt0/rc6_residency_ms";
  kernel.perf_errno = EACCES;
  tree.write("proc/sys/kernel/perf_event_paranoid", "4\n");
  tree.write(rc6, "1000\n");
  set({{"power/runtime_suspended_time", "0\n"}});
  start();
  tick(3);
  CHECK_FALSE(scrape().has("gpu_busy_seconds_total"));  // it may be unable to sleep
  for (int second = 1; second <= 11; ++second) {
    tree.write(rc6, std::to_string(1000 + 700 * second));
    tick();
  }
  CHECK(scrape()["gpu_busy_seconds_total"] == Approx(3).margin(1e-4));

  set({{"power/runtime_status", "suspended\n"}});
  tick(20);
  set({{"power/runtime_status", "active\n"}, {"power/runtime_suspended_time", "20500\n"}});
  tick();
  CHECK(scrape()["gpu_busy_seconds_total"] == Approx(3.5).margin(1e-4));
  const Missing why = view().gpus.at(0).missing.at(0);
  CHECK(why.detail == "kernel.perf_event_paranoid is 4, at which CAP_PERFMON is not enough");
  CHECK(why.cure.starts_with("set kernel.perf_event_paranoid to 2"));
}

TEST_CASE_METHOD(Arc, "xe's busy time includes the work of its virtual functions") {
  plug_xe();
  set({{"sriov_numvfs", "2\n"}});
  const auto of_function = [](std::uint64_t function) { return function << 44U | 2U; };
  for (const auto engine : {xe_render, xe_video})
    kernel.counts[engine | of_function(1)] = kernel.counts[engine | of_function(2)] = 0;
  start();
  for (int i = 0; i < 4; ++i) xe_second(100, 0);
  const double before = scrape()["gpu_busy_seconds_total"];
  kernel.counts[xe_render | of_function(1)] += 30;
  kernel.counts[xe_render | of_function(2)] += 40;
  xe_second(10, 0);
  CHECK(scrape()["gpu_busy_seconds_total"] - before == Approx(0.8).margin(1e-5));
}

TEST_CASE_METHOD(Arc, "xe gives memory and actual clocks") {
  plug_xe();
  kernel.regions = {{0, 32000, 700}, {1, 12000, 900}};
  const auto page = start();
  CHECK(page[R"(gpu_memory_used_bytes{pool="vram"})"] == 900);
  CHECK(page[R"(gpu_memory_used_bytes{pool="system"})"] == 700);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 0);
  CHECK(page[R"(gpu_clock_hertz{domain="video"})"] == 1.2e9);
}

TEST_CASE_METHOD(Arc, "xe's events are open only while the GPU would not sleep anyway") {
  plug_xe();
  start();
  CHECK(kernel.open_events() == 0);
  for (int i = 0; i < 4; ++i) xe_second(100, 10);
  CHECK(kernel.open_events() == 4);
  const double before = scrape()["gpu_busy_seconds_total"];
  xe_second(80, 10);
  xe_second(20, 60);
  CHECK(scrape()["gpu_busy_seconds_total"] - before == Approx(0.8 + 0.6).margin(1e-5));
  xe_second(0, 0);
  CHECK(kernel.open_events() == 0);
}

TEST_CASE_METHOD(Arc, "power is the rise in the card's energy, and a failed read is no jump") {
  plug_xe();
  set_energy("11031745544", "19014248107");
  CHECK_FALSE(start().has("gpu_power_watts"));
  set_energy("0", "0");
  tick();
  set_energy("11411745544", "19314248107");
  tick();
  const auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == 380);
  CHECK(page["gpu_power_watts"] == near(190));
  CHECK(page[R"(gpu_rail_energy_joules_total{rail="package"})"] == 300);
}

TEST_CASE_METHOD(Arc, "the package stands in until the card's energy counts") {
  plug_xe();
  set_energy("0", "5000000");
  start();
  set_energy("0", "25000000");
  tick();
  set_energy("900000000", "45000000");
  tick();
  CHECK(scrape()["gpu_energy_joules_total"] == 20);
}

TEST_CASE_METHOD(Arc, "the power limit is the sustained one that is switched on") {
  plug_xe();
  set({{"hwmon/hwmon4/power1_max", "0\n"}, {"hwmon/hwmon4/power1_crit", "380000000\n"}});
  CHECK_FALSE(start().has("gpu_power_limit_watts"));
  set({{"hwmon/hwmon4/power1_cap", "230000000\n"}, {"hwmon/hwmon4/power2_max", "190000000\n"}});
  CHECK(scrape()["gpu_power_limit_watts"] == 190);
}

TEST_CASE_METHOD(Arc, "an integrated GPU's energy comes from RAPL") {
  plug_pci("i915", "8086:9B41", {}, "pci0000:00/0000:00:02.0");
  tree.write("sys/bus/event_source/devices/power",
             {{"type", "12\n"},
              {"cpumask", "0\n"},
              {"events/energy-gpu", "event=0x04\n"},
              {"events/energy-gpu.scale", "2.3283064365386962890625e-10\n"}});
  kernel.counts[4] = 99;
  start();
  kernel.counts[4] += 3ULL << 32U;
  kernel.publish();
  tick();
  CHECK(scrape()["gpu_power_watts"] == near(3));
}

TEST_CASE_METHOD(Arc, "an Arc card's own link is never shown") {
  const auto inner = link_files("2.5", "1", "2.5", "1");
  SECTION("with its switch in view") {
    plug_pci("i915", "8086:56A0", inner,
             behind_switch(tree, "0x8086", link_files("16.0", "16", "16.0", "16")));
    CHECK(start()["gpu_pcie_link_generation"] == 4);
  }
  SECTION("in a VM") {
    plug_pci("i915", "8086:56A0", inner);
    CHECK(start().count("gpu_pcie_link") == 0);
  }
}

}  // namespace gputally::test
