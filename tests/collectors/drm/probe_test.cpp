#include <sys/inotify.h>
#include <unistd.h>

#include "tests/collectors/drm/machine.h"

namespace gputally::test {
namespace {

const Files sensors{{"gpu_busy_percent", "40\n"},
                    {"hwmon/hwmon0/power1_average", "90000000\n"},
                    {"hwmon/hwmon0/temp1_input", "60000\n"},
                    {"mem_info_vram_used", "4096\n"}};

}  // namespace

TEST_CASE_METHOD(Machine, "an unreadable, empty or garbled file loses only its own series") {
  plug_pci("amdgpu", "1002:73BF", sensors);
  start();
  const Path file = device / "hwmon/hwmon0/temp1_input";
  SECTION("garbled") {
    tree.write(file, GENERATE("", "\n", "60 C\n", "6e4", "\xFF\xFE", "99999999999999999999"));
  }
  SECTION("impossible") { tree.write(file, GENERATE("511000\n", "-273150\n")); }
  SECTION("failing") { tree.break_file(file); }
  SECTION("removed") { tree.remove(file); }
  auto page = scrape();
  CHECK(page.count("gpu_temperature") == 0);
  CHECK(page["gpu_up"] == 1);
  CHECK(page["gpu_power_watts"] == 90);

  tree.write(file, "61000\n");
  page = scrape();
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 61);
  CHECK(page.count("gputally_missing_info") == 0);
}

TEST_CASE_METHOD(Machine, "a card is lost when all its sensors fail, not when one does") {
  plug_pci("amdgpu", "1002:73BF", sensors);
  tree.break_file(device / "gpu_busy_percent");
  const auto page = start();
  CHECK(page["gpu_up"] == 1);
  CHECK(page.has(R"(gputally_missing_info{what="gpu_busy_percent",cause="failed"})"));
  tree.break_file(device / "hwmon/hwmon0/power1_average");
  CHECK(scrape()["gpu_up"] == 0);
}

TEST_CASE_METHOD(Machine, "a removed card is down at the next read") {
  plug_pci("amdgpu", "1002:73BF", sensors);
  start();
  tree.remove(device);
  CHECK(scrape()["gpu_up"] == 0);
}

TEST_CASE_METHOD(Machine, "no file that wakes a suspended card is opened") {
  const std::string driver = GENERATE("amdgpu", "i915", "xe", "nouveau");
  plug_pci(driver, "1002:73BF", sensors);
  const Files waking{{"gpu_metrics", ""},
                     {"pp_dpm_sclk", ""},
                     {"current_link_speed", ""},
                     {"tile0/gt0/gtidle/name", ""},
                     {"drm/card0/gt/gt0/rc6_residency_ms", ""},
                     {"hwmon/hwmon0/energy1_input", ""},
                     {"hwmon/hwmon0/temp1_input", ""},
                     {"hwmon/hwmon0/power1_average", ""},
                     {"gpu_busy_percent", ""}};
  set(waking);
  set({{"power/runtime_status", GENERATE("suspended\n", "suspending\n", "resuming\n")}});
  const Descriptor watcher(::inotify_init1(IN_NONBLOCK));
  for (const auto& [name, bytes] : waking) {
    REQUIRE(::inotify_add_watch(watcher.get(), (tree.root() / device / name).c_str(), IN_OPEN) >=
            0);
  }
  const auto was_opened = [&] {
    inotify_event event{};
    return ::read(watcher.get(), &event, sizeof event) > 0;
  };

  CHECK(start()["gpu_suspended"] == 1);
  tick(3);
  CHECK_FALSE(was_opened());
  set({{"power/runtime_status", "active\n"}});
  CHECK(scrape()["gpu_suspended"] == 0);
  CHECK(was_opened());
}

TEST_CASE_METHOD(Machine, "an idle card rests only where the kernel may suspend it") {
  const auto [control, delay, ticks_unseen] = GENERATE(table<std::string, std::string, int>(
      {{"auto", "1000", 2}, {"auto", "", 6}, {"auto", "-1", 0}, {"on", "1000", 0}}));
  plug_pci("amdgpu", "1002:73BF",
           {{"gpu_busy_percent", "0"},
            {"power/runtime_status", "active\n"},
            {"power/control", control},
            {"power/autosuspend_delay_ms", delay}});
  start();
  tick(3);
  set({{"gpu_busy_percent", "50"}});
  for (int i = 0; i < ticks_unseen; ++i) {
    tick();
    CHECK(scrape()["gpu_utilization_ratio"] == 0);
  }
  tick();
  CHECK(scrape()["gpu_utilization_ratio"] == 0.5);
}

TEST_CASE_METHOD(Machine, "nouveau's duty is in percent, and it has no utilization") {
  plug_pci("nouveau", "10DE:1C03",
           {{"hwmon/hwmon0/pwm1", "40\n"},
            {"hwmon/hwmon0/pwm1_max", "80\n"},
            {"hwmon/hwmon0/power1_input", "31000000\n"},
            {"hwmon/hwmon0/power1_max", "120000000\n"},
            {"aer_dev_fatal", "DLP 1\nTOTAL_ERR_FATAL 2\n"}});
  set(link_files("2.5", "16", "8.0", "16"));
  const auto page = start();
  CHECK(page[R"(gpu_fan_speed_ratio{fan="1"})"] == 0.4);
  CHECK(page["gpu_power_watts"] == 31);
  CHECK(page["gpu_power_limit_watts"] == 120);
  CHECK(page["gpu_pcie_link_generation"] == 1);
  CHECK(page["gpu_pcie_link_max_generation"] == 3);
  CHECK(page[R"(gpu_pcie_errors_total{severity="fatal"})"] == 2);
  CHECK(page.count("gpu_utilization") + page.count("gpu_busy") + page.count("gpu_idle") == 0);
}

}  // namespace gputally::test
