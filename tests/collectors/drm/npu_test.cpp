#include "tests/collectors/drm/desktop.h"

namespace gputally::test {
namespace {

struct NpuMachine : Desktop {
  void plug_npu(const std::string& driver, const std::string& id, const Files& files,
                const Path& place, const Path& entry = "accel/accel0") {
    device = "sys/devices" / place;
    node = device / entry;
    set({{"uevent", fmt::format("DRIVER={}\nPCI_ID={}\nPCI_SLOT_NAME={}\n", driver, id,
                                place.filename().string())}});
    set(files);
    tree.link(node / "device", device);
    tree.link("sys/class" / entry, node);
  }

  void plug_lunar_lake() {
    plug_npu("intel_vpu", "8086:643E",
             {{"power/runtime_status", "suspended\n"},
              {"power/control", "auto\n"},
              {"npu_busy_time_us", "979473\n"},
              {"npu_memory_utilization", "68714496\n"},
              {"npu_current_frequency_mhz", "0\n"},
              {"npu_max_frequency_mhz", "1900\n"},
              {"current_link_width", "0\n"},
              {"max_link_width", "255\n"}},
             "pci0000:00/0000:00:0b.0");
  }

  void plug_blackhole() {
    plug_npu("tenstorrent", "1E52:B140", {}, "pci0000:00/0000:01:00.0",
             "tenstorrent/tenstorrent!0");
    tree.write(node, {{"tt_aiclk", "1350\n"}, {"tt_heartbeat", "1\n"}});
    tree.write(device / "hwmon/hwmon2", {{"temp1_input", "33800\n"},
                                         {"temp1_label", "asic_temp\n"},
                                         {"temp1_max", "75000\n"},
                                         {"power1_input", "22000000\n"},
                                         {"in0_input", "850\n"},
                                         {"in0_label", "vcore\n"}});
  }
};

}  // namespace

TEST_CASE_METHOD(NpuMachine,
                 "an Intel NPU that is asleep at each tick still has its work counted") {
  plug_lunar_lake();
  add_process(tree, 5, "frigate");
  open_file(tree, 5, 3, "/dev/accel/accel0", "pos:\t0\n");
  start();
  for (int second = 1; second <= 20; ++second) {
    set({{"npu_busy_time_us", std::to_string(979473 + 250'000 * std::min(second, 12))}});
    tick();
  }
  const auto page = scrape();
  CHECK(page.has(
      R"(gpu_info{model="8086:643e",vendor="intel",driver="intel_vpu",index="0",kind="npu"})"));
  CHECK(page["gpu_suspended"] == 1);
  CHECK(page["gpu_busy_seconds_total"] == near(3));
  CHECK(page["gpu_idle_seconds_total"] == near(17));
  CHECK(busy("frigate", "compute") == near(3));
  CHECK(page[R"(gpu_memory_used_bytes{pool="system"})"] == 68714496);
  CHECK(page[R"(gpu_clock_max_hertz{domain="core"})"] == 1.9e9);
  CHECK(page.count("gpu_pcie") + page.count("gpu_power") == 0);
}

TEST_CASE_METHOD(NpuMachine, "an Intel NPU's counter is read at most once a second") {
  plug_lunar_lake();
  set({{"power/runtime_status", "active\n"}});
  start();
  set({{"npu_busy_time_us", "1479473\n"}});
  wait(0.6);
  CHECK(scrape()["gpu_busy_seconds_total"] == 0);
  wait(0.6);
  CHECK(scrape()["gpu_busy_seconds_total"] == near(0.5));
}

TEST_CASE_METHOD(NpuMachine, "an AMD NPU's load is in its GPU's table, and its power counts once") {
  Table table(3, 0, 264);
  table.set(112, 20'000, 4).set(116, 1500).set(180, 1267);
  for (unsigned column = 0; column < 8; ++column) table.set(46 + 2 * column, 37 + column);
  plug_pci("amdgpu", "1002:7480", {}, "pci0000:00/0000:00:01.1/0000:03:00.0");
  plug_pci("amdgpu", "1002:150E", {{"gpu_metrics", table.bytes()}},
           "pci0000:00/0000:00:08.1/0000:c5:00.0");
  plug_npu("amdxdna", "1022:17F0", {{"vbnv", "NPU Strix\n"}},
           "pci0000:00/0000:00:08.2/0000:c6:00.1");
  add_process(tree, 5, "flm");
  const std::string key = GENERATE("npu", "npu-amdxdna", "amdxdna_accel_driver");
  const auto work = [&](int seconds) {
    open_file(
        tree, 5, 3, "/dev/accel/accel0",
        fmt::format("drm-client-id:\t9\ndrm-pdev:\t0000:c6:00.1\ndrm-engine-{}:\t{} ns\n"
                    "amdxdna_accel_driver-heap-alloc:\t60 KiB\n"
                    "amdxdna_accel_driver-internal-alloc:\t64 KiB\n"
                    "amdxdna_accel_driver-external-alloc:\t1 KiB\ndrm-total-memory:\t125 KiB\n",
                    key, seconds * 440'000'000LL));
  };
  work(0);
  start(true);
  for (int second = 1; second <= 10; ++second) {
    work(second);
    tick();
  }
  const auto page = scrape(true);
  CHECK(page.count(R"(gpu_info{gpu="0000:c6:00.1",model="NPU Strix",vendor="amd")") == 1);
  CHECK(page[R"(gpu_busy_seconds_total{gpu="0000:c6:00.1"})"] == near(4.4));
  CHECK(
      page[R"(gpu_process_busy_seconds_total{gpu="0000:c6:00.1",engine="compute",process="flm"})"] ==
      near(4.4));
  CHECK(page[R"(gpu_process_memory_used_bytes{gpu="0000:c6:00.1",pool="system",process="flm"})"] ==
        65 * 1024);
  CHECK(page[R"(gpu_rail_energy_joules_total{gpu="0000:c6:00.1",rail="npu"})"] == near(15));
  CHECK(page[R"(gpu_energy_joules_total{gpu="0000:c5:00.0"})"] == near(200));
  CHECK(page.count("gpu_energy_joules_total") + page.count("gpu_power_watts") == 2);
}

TEST_CASE_METHOD(NpuMachine, "Rockchip's NPU has its own load and temperature, and not devfreq's") {
  plug("platform/fdab0000.npu", "DRIVER=RKNPU\nOF_COMPATIBLE_0=rockchip,rk3588-rknpu\n",
       {{"devfreq/fdab0000.npu/load", "100@1000000000Hz\n"},
        {"devfreq/fdab0000.npu/cur_freq", "1000000000\n"}});
  tree.write("sys/class/thermal", {{"thermal_zone5/type", "gpu-thermal\n"},
                                   {"thermal_zone5/temp", "41500\n"},
                                   {"thermal_zone6/type", "npu-thermal\n"},
                                   {"thermal_zone6/temp", "47000\n"}});
  const auto page = start();
  CHECK(page.has(
      R"(gpu_info{model="rockchip,rk3588-rknpu",vendor="rockchip",driver="RKNPU",index="0",kind="npu"})"));
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 47);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 1e9);
  CHECK_FALSE(page.has("gpu_utilization_ratio"));
  CHECK(view().gpus.at(0).missing.at(0).cure.starts_with("mount debugfs"));

  const auto with_load = [&](const std::string& text) {
    tree.write("sys/kernel/debug/rknpu/load", text);
    return scrape();
  };
  CHECK(with_load("NPU load:  Core0:  4%, Core1: 84%, Core2: 61%,\n")["gpu_utilization_ratio"] ==
        0.84);
  CHECK(with_load("NPU load:  7%\n")["gpu_utilization_ratio"] == 0.07);
  CHECK_FALSE(with_load("NPU load:  Core0: 99%, Core1: 99%, Core2: 429496%\n")
                  .has("gpu_utilization_ratio"));
  CHECK(dropped() > 0);
}

TEST_CASE_METHOD(NpuMachine,
                 "a Tenstorrent card's impossible voltage discredits its other sensors") {
  plug_blackhole();
  start();
  tick(2);
  auto page = scrape();
  CHECK(page["gpu_energy_joules_total"] == near(44));
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 33.8);
  CHECK(page[R"(gpu_temperature_limit_celsius{sensor="core"})"] == 75);
  CHECK(page[R"(gpu_voltage_volts{rail="core"})"] == 0.85);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 1.35e9);
  CHECK(page.count("gpu_busy") == 0);

  set({{"hwmon/hwmon2/in0_input", "3211313\n"}, {"hwmon/hwmon2/power1_input", "4080000000\n"}});
  tick(2);
  page = scrape();
  CHECK(page.count("gpu_power_watts") + page.count("gpu_temperature") == 0);
  CHECK(page.has(R"(gputally_missing_info{what="power",cause="garbled"})"));
  set({{"hwmon/hwmon2/in0_input", "850\n"}, {"hwmon/hwmon2/power1_input", "22000000\n"}});
  CHECK(scrape()["gpu_energy_joules_total"] == near(44));
}

TEST_CASE_METHOD(NpuMachine, "a Tenstorrent card is down while its firmware stands still") {
  plug_blackhole();
  start();
  tick(12);
  CHECK(scrape()["gpu_up"] == 0);
  tree.write(node / "tt_heartbeat", "2\n");
  tick(2);
  CHECK(scrape()["gpu_up"] == 1);
}

TEST_CASE_METHOD(NpuMachine, "an accelerator that we cannot read is left out") {
  plug_npu("habanalabs", "1DA3:1020", {{"hwmon/hwmon1/temp1_input", "40000\n"}},
           "pci0000:00/0000:01:00.0");
  CHECK(start().count("gpu_up") == 0);
}

}  // namespace gputally::test
