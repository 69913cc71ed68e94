#include <set>

#include "engine/fault_history.h"
#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

using Say = std::function<void(Reading&)>;

struct Ward : VirtualRuntime {
  Ward() {
    Device device = scripted_device("g", {.read = [this](Depth, Reading& out) { say(out); },
                                          .power_state = [this] { return power; }});
    device.identity.vendor = "nvidia";
    add(device);
    tick(2);
  }

  // "level reason reason", after scrapes every 15 s for this long.
  std::string verdict(int seconds = 15) {
    for (; seconds > 15; seconds -= 15) tick(15), view();
    tick(seconds);
    const DeviceView gpu = view().gpus.at(0);
    std::string text(gpu.health_name());
    for (const Problem& problem : gpu.problems) text += " " + std::string(problem.rule->reason);
    return text;
  }

  void raise_xid(unsigned code) {
    const Say usual =
        std::exchange(say, [&](Reading& out) { out.xids = {{.code = code, .time = out.time}}; });
    tick();
    say = usual;
  }

  Say say = [](Reading&) {};
  PowerState power;
};

Say gauge(Metric metric, double value, const char* label = "") {
  return [=](Reading& out) { out.gauge(metric, {label}, value); };
}

Say count(Metric metric, std::uint64_t value, const char* label = "") {
  return [=](Reading& out) { out.count(metric, {label}, value); };
}

Say together(const std::vector<Say>& all) {
  return [=](Reading& out) {
    for (const Say& one : all) one(out);
  };
}

Say heat(double celsius) {
  return together({gauge("gpu_temperature_celsius", celsius, "hotspot"),
                   gauge("gpu_temperature_limit_celsius", 110, "hotspot"),
                   gauge("gpu_temperature_shutdown_celsius", 115, "hotspot")});
}

Say lanes(double width, double load) {
  return together({gauge("gpu_pcie_link_width", width), gauge("gpu_pcie_link_max_width", 16),
                   gauge("gpu_utilization_ratio", load)});
}

Say fan(double rpm, double duty) {
  return together({gauge("gpu_fan_speed_rpm", rpm, "1"), gauge("gpu_fan_speed_ratio", duty, "1"),
                   gauge("gpu_temperature_celsius", 80, "core")});
}

Say throttled(const char* reason, double share) {
  return [=](Reading& out) { out.level("gpu_throttled_seconds_total", {reason}, share); };
}

}  // namespace

TEST_CASE("each state has its verdict, which ends with it") {
  const auto action = [](const char* name) { return gauge("gpu_recovery_action_info", 1, name); };
  const auto ecc = [](std::uint64_t errors) {
    return count("gpu_memory_errors_total", errors, "uncorrectable");
  };
  const std::vector<std::tuple<std::string, Say, Say>> cases{
      {"degraded hot", heat(109), heat(104)},
      {"failed overheated hot", heat(115), heat(60)},
      {"degraded hot", gauge("gpu_temperature_celsius", 96, "core"),
       gauge("gpu_temperature_celsius", 90, "core")},
      {"degraded fan_stopped", fan(0, 0.8), fan(0, 0)},
      {"degraded pcie_narrow", lanes(4, 0.8), lanes(1, 0)},
      {"degraded thermal_throttling", throttled("thermal", 0.9), throttled("thermal", 0.1)},
      {"degraded power_brake", throttled("brake", 0.1), throttled("power", 1)},
      {"failed recovery_reset", action("drain_and_reset"), action("none")},
      {"failed recovery_reboot", action("reboot"), action("none")},
      {"degraded recovery_other", action("drain_p2p"), action("none")},
      {"failed memory_uncorrectable", ecc(1), ecc(0)},
      {"failed memory_unrepairable", gauge("gpu_memory_row_remap_failed", 1),
       gauge("gpu_memory_row_remap_failed", 0)},
      {"degraded memory_worn", count("gpu_memory_retired_pages_total", 63, "correctable"),
       [](Reading&) {}},
      {"degraded repair_pending", gauge("gpu_memory_page_retirement_pending", 1),
       gauge("gpu_memory_page_retirement_pending", 0)},
      {"degraded inforom_corrupt", gauge("gpu_inforom_corrupt", 1),
       gauge("gpu_inforom_corrupt", 0)},
      {"failed fabric_down", gauge("gpu_fabric_up", 0), gauge("gpu_fabric_up", 1)},
      {"degraded link_down", gauge("gpu_link_up", 0, "0"),
       together({gauge("gpu_link_up", 1, "0"), gauge("gpu_link_up", 0, "1")})},
      {"failed lost", [](Reading& out) { out.lost = "gone"; }, [](Reading&) {}}};
  for (const auto& [expected, unwell, well] : cases) {
    Ward ward;
    ward.say = well;
    CHECK(ward.verdict() == "ok");
    ward.say = unwell;
    CHECK(ward.verdict(120) == expected);
    ward.say = well;
    CHECK(ward.verdict(330) == "ok");
  }
}

TEST_CASE("old errors are no problem, and new ones are for an hour") {
  const std::vector<std::tuple<std::string, Metric, const char*, std::uint64_t>> cases{
      {"memory_correctable", Metric("gpu_memory_errors_total"), "correctable", 101},
      {"pcie_errors", Metric("gpu_pcie_errors_total"), "fatal", 1},
      {"pcie_errors", Metric("gpu_pcie_replays_total"), "", 1001},
      {"link_errors", Metric("gpu_link_errors_total"), "0", 101}};
  for (const auto& [reason, metric, label, enough] : cases) {
    Ward ward;
    ward.say = count(metric, 5000, label);
    CHECK(ward.verdict() == "ok");
    ward.say = count(metric, 5000 + enough - 1, label);
    CHECK(ward.verdict() == "ok");
    ward.say = count(metric, 5000 + enough, label);
    CHECK(ward.verdict(3000) == "degraded " + reason);
    CHECK(ward.verdict(700) == "ok");
  }
}

TEST_CASE_METHOD(Ward,
                 "a program's XID lapses, and the GPU's own stands until the driver is content") {
  raise_xid(31);
  CHECK(verdict() == "ok xid_program");
  raise_xid(95);
  CHECK(verdict(3600) == "failed xid_reset");
  say = gauge("gpu_recovery_action_info", 1, "none");
  CHECK(verdict() == "ok");
}

TEST_CASE_METHOD(Ward,
                 "a GPU that cannot resume has its own reason, and one that sleeps has none") {
  power.suspended = true;
  CHECK(verdict() == "ok");
  power = {.has_failed = true};
  CHECK(verdict() == "failed power_management");
}

TEST_CASE("an XID that NVML tells of a slow tick after the log counts once") {
  FaultHistory history;
  history.add({.code = 13, .time = after({}, Seconds{100})}, FaultHistory::Witness::log, {});
  history.add({.code = 13, .time = after({}, Seconds{108})}, FaultHistory::Witness::nvml, {});
  std::vector<Sample> samples;
  history.show(false, samples);
  const auto total = std::find_if(samples.begin(), samples.end(), [](const Sample& sample) {
    return sample.key.metric == Metric("gpu_xid_errors_total");
  });
  REQUIRE(total != samples.end());
  CHECK(total->value == 1);
}

}  // namespace gputally::test
