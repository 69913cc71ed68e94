#include "tests/collectors/drm/machine.h"

namespace gputally::test {
namespace {

struct Board : Machine {
  void add_devfreq(const std::string& name, const std::string& node_name, const Files& files) {
    device = "sys/devices/platform/" + name;
    const Path folder = device / "devfreq" / name;
    tree.write(device / "of_node/name", node_name + '\0');
    tree.write(folder, files);
    tree.link(folder / "device", device);
    tree.link("sys/class/devfreq/" + name, folder);
  }
};

}  // namespace

TEST_CASE_METHOD(Board, "a Mali has clock and temperature, and load only where it is measured") {
  plug("platform/fb000000.gpu", "DRIVER=panthor\nOF_COMPATIBLE_0=rockchip,rk3588-mali\n", {});
  add_devfreq("dmc", "dmc", {{"cur_freq", "2112000000\n"}, {"load", "9@2112000000Hz\n"}});
  add_devfreq("fb000000.gpu", "gpu",
              {{"cur_freq", "300000000\n"},
               {"max_freq", "600000000\n"},
               {"available_frequencies", "1000000000 300000000\n"}});
  tree.write("sys/class/thermal", {{"thermal_zone0/type", "soc-thermal\n"},
                                   {"thermal_zone0/temp", "50000\n"},
                                   {"thermal_zone5/type", "GPU-therm\n"},
                                   {"thermal_zone5/temp", "41500\n"},
                                   {"thermal_zone5/trip_point_1_type", "critical\n"},
                                   {"thermal_zone5/trip_point_1_temp", "115000\n"}});
  auto page = start();
  CHECK(page.has(
      R"(gpu_info{model="rockchip,rk3588-mali",vendor="arm",driver="panthor",index="0",kind="gpu"})"));
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 3e8);
  CHECK(page[R"(gpu_clock_max_hertz{domain="core"})"] == 1e9);
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 41.5);
  CHECK(page[R"(gpu_temperature_shutdown_celsius{sensor="core"})"] == 115);
  CHECK(page.count("gpu_utilization") == 0);

  set({{"devfreq/fb000000.gpu/load", "37@300000000Hz\n"}});
  CHECK(scrape(true)[R"(gpu_utilization_ratio{gpu="fb000000.gpu"})"] == 0.37);
}

TEST_CASE_METHOD(Board, "a Jetson has no DRM card, and its load is per mille") {
  add_devfreq("17000000.ga10b", "ga10b", {{"cur_freq", "624750000\n"}});
  set({{"uevent", "DRIVER=gk20a\nOF_COMPATIBLE_0=nvidia,ga10b\n"}});
  tree.write(GENERATE_COPY(device / "load", Path("sys/devices/gpu.0/load")), "875\n");
  const auto page = start();
  CHECK(page.has(R"(gpu_info{model="nvidia,ga10b",vendor="nvidia",driver="gk20a",kind="gpu"})"));
  CHECK(page["gpu_utilization_ratio"] == 0.875);
  CHECK(page[R"(gpu_clock_hertz{domain="core"})"] == 624750000);
}

TEST_CASE_METHOD(Board, "a Jetson's rail is the GPU's power only if it feeds nothing else") {
  add_devfreq("17000000.ga10b", "ga10b", {});
  set({{"uevent", "DRIVER=gk20a\nOF_COMPATIBLE_0=nvidia,ga10b\n"}});
  SECTION("AGX Orin") {
    tree.write("sys/bus/i2c/devices/1-0040",
               {{"name", "ina3221\n"},
                {"hwmon/hwmon1/in1_label", "VDD_GPU_SOC\n"},
                {"hwmon/hwmon1/in1_input", "5000\n"},
                {"hwmon/hwmon1/curr1_input", "1028\n"},
                {"hwmon/hwmon1/in7_label", "sum of shunt voltages\n"}});
    start();
    tick(10);
    const auto page = scrape();
    CHECK(page[R"(gpu_rail_power_watts{rail="vdd_gpu_soc"})"] == near(5.14));
    CHECK(page[R"(gpu_rail_energy_joules_total{rail="vdd_gpu_soc"})"] == near(51.4));
    CHECK_FALSE(page.has("gpu_power_watts"));
  }
  SECTION("Nano") {
    tree.write("sys/bus/i2c/devices/6-0040", {{"name", "ina3221x\n"},
                                              {"iio:device0/rail_name_1", "POM_5V_GPU\n"},
                                              {"iio:device0/in_voltage1_input", "5000\n"},
                                              {"iio:device0/in_current1_input", "400\n"}});
    start();
    tick(10);
    CHECK(scrape()["gpu_energy_joules_total"] == near(20));
  }
}

TEST_CASE_METHOD(Board, "Thor's clocks belong to its PCI device, with or without a DRM card") {
  const Path place = "platform/bus@0/d0b0000000.pcie/pci0000:00/0000:00:00.0/0000:01:00.0";
  plug_pci("nvidia", "10DE:2B00", {}, place);
  if (GENERATE(false, true)) tree.remove("sys/class/drm");
  for (const auto& [name, hertz] : Files{{"gpu-gpc-0", "1386000000"}, {"gpu-nvd-0", "315000000"}}) {
    const Path folder = device / name / "devfreq" / name;
    tree.write(folder / "cur_freq", hertz);
    tree.link(folder / "device", device / name);
    tree.link("sys/class/devfreq/" + name, folder);
  }
  const auto page = start(true);
  CHECK(page.count("gpu_up") == 1);
  CHECK(page[R"(gpu_clock_hertz{gpu="0000:01:00.0",domain="core"})"] == 1386e6);
  CHECK(page[R"(gpu_clock_hertz{gpu="0000:01:00.0",domain="video"})"] == 315e6);
}

TEST_CASE_METHOD(Board, "v3d's queues give busy time") {
  const std::string header = "queue\ttimestamp\tjobs\truntime\n";
  plug("platform/1002000000.v3d", "DRIVER=v3d\n",
       {{"gpu_stats", header + "bin\t1000\t1\t0\nrender\t1000\t1\t50\ncpu\t1000\t0\t0\n"}});
  start();
  set({{"gpu_stats", header + "bin\t2000\t5\t100\nrender\t2000\t5\t450\ncpu\t2000\t9\t900\n"}});
  tick();
  const auto page = scrape();
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="tiler"})"] == near(0.1));
  CHECK(page["gpu_busy_seconds_total"] == near(0.4));
  CHECK(page["gpu_utilization_ratio"] == near(0.4));
}

}  // namespace gputally::test
