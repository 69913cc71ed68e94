#include "engine/health_rules.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/vocabulary.h"

namespace gputally {
namespace {

using Standing = std::optional<FaultHistory::Standing>;

constexpr Seconds brief = std::chrono::minutes(10);
constexpr Seconds hour = std::chrono::hours(1);
constexpr Seconds day = std::chrono::hours(24);

Finding found_if(bool holds) { return holds ? Finding("") : std::nullopt; }

bool is_set(const Patient& gpu, Metric metric) {
  const auto samples = gpu.view.all(metric);
  return std::any_of(samples.begin(), samples.end(),
                     [](const Sample& sample) { return sample.value > 0; });
}

std::optional<double> sum_of(const Patient& gpu, Metric metric, std::string_view but = {}) {
  std::optional<double> sum;
  for (const Sample& sample : gpu.view.all(metric)) {
    if (but.empty() || sample.key.labels[0] != but) sum = sum.value_or(0) + sample.value;
  }
  return sum;
}

Finding rose_past(const Patient& gpu, std::string_view name, std::optional<double> total,
                  double most, Seconds window) {
  const double rise = gpu.chart.rise(name, total, window, gpu.now).amount;
  return rise > most ? Finding(fmt::format("{:.0f} new", rise)) : std::nullopt;
}

// Of the last five minutes; empty until one has been watched.
std::optional<double> share_of_time(const Patient& gpu, std::string_view name,
                                    std::optional<double> total) {
  const auto [amount, seconds] = gpu.chart.rise(name, total, Seconds{300}, gpu.now);
  return seconds >= 60 ? std::optional(amount / seconds) : std::nullopt;
}

Finding throttled_past(const Patient& gpu, std::string_view reason, double most) {
  return found_if(
      share_of_time(gpu, reason, gpu.view.value("gpu_throttled_seconds_total", reason)) > most);
}

bool asks_for(const Patient& gpu, std::string_view action) {
  return gpu.view.find("gpu_recovery_action_info", action) != nullptr;
}

bool is_recent(const Patient& gpu, const Standing& fault, Seconds age) {
  return fault && gpu.now - fault->time < age;
}

// NVIDIA's driver does not log a reset, so a GPU that answers has to be believed in the end.
bool still_stands(const Patient& gpu, const Standing& fault) {
  if (!fault || gpu.view.identity.vendor != "nvidia" || gpu.view.status == GpuStatus::down)
    return fault.has_value();
  return is_recent(gpu, fault, asks_for(gpu, "none") ? brief : day);
}

template <XidClass Class>
Finding xid(const Patient& gpu) {
  const auto fault = gpu.chart.faults.standing(Class);
  const bool stands =
      Class <= XidClass::program ? is_recent(gpu, fault, brief) : still_stands(gpu, fault);
  return fault && stands ? Finding(fmt::format("XID {}", fault->code)) : std::nullopt;
}

template <bool StopsSwitch>
Finding switch_fault(const Patient& gpu) {
  const auto& fault = gpu.switch_fault;
  if (!fault || stops_switch(fault->code) != StopsSwitch || gpu.view.identity.vendor != "nvidia" ||
      !still_stands(gpu, fault))
    return std::nullopt;
  return fmt::format("SXid {}", fault->code);
}

Finding hottest_past(const Patient& gpu,
                     std::optional<double> (*threshold)(const DeviceView&,
                                                        std::string_view sensor)) {
  for (const Sample& sample : gpu.view.all("gpu_temperature_celsius")) {
    const auto limit = threshold(gpu.view, sample.key.labels[0]);
    if (limit && sample.value >= *limit) return fmt::format("{:.0f} °C", sample.value);
  }
  return std::nullopt;
}

std::optional<double> hot_from(const DeviceView& gpu, std::string_view sensor) {
  if (const auto limit = gpu.value("gpu_temperature_limit_celsius", sensor)) return *limit - 5;
  // Apple's chips are meant to run past it.
  return sensor == "core" && gpu.identity.vendor != "apple" ? std::optional(95.0) : std::nullopt;
}

std::optional<double> overheated_from(const DeviceView& gpu, std::string_view sensor) {
  if (const auto shutdown = gpu.value("gpu_temperature_shutdown_celsius", sensor)) return shutdown;
  const auto limit = gpu.value("gpu_temperature_limit_celsius", sensor);
  return limit ? std::optional(*limit + 10) : std::nullopt;
}

Finding stopped_fan(const Patient& gpu) {
  const auto fans = gpu.view.all("gpu_fan_speed_rpm");
  return found_if(gpu.view.value("gpu_temperature_celsius", "core") > 70 &&
                  std::any_of(fans.begin(), fans.end(), [&](const Sample& fan) {
                    return fan.value == 0 &&
                           gpu.view.value("gpu_fan_speed_ratio", fan.key.labels[0]) > 0.5;
                  }));
}

// Some GPUs shed lanes when idle.
Finding narrow_link(const Patient& gpu) {
  const auto width = gpu.view.value("gpu_pcie_link_width");
  const auto most = gpu.view.value("gpu_pcie_link_max_width");
  if (!width || !most || *width >= *most) return std::nullopt;
  const auto now = gpu.view.value("gpu_utilization_ratio");
  const auto of_late = share_of_time(gpu, "busy", gpu.view.value("gpu_busy_seconds_total"));
  if (!(now > 0.2) || of_late.value_or(1) <= 0.2) return std::nullopt;
  return fmt::format("{:.0f} of {:.0f} lanes", *width, *most);
}

// A link that was never up is not connected.
Finding link_down(const Patient& gpu) {
  int down = 0;
  for (const Sample& link : gpu.view.all("gpu_link_up")) {
    if (link.value > 0) gpu.chart.links_once_up.insert(link.key.labels.values);
    if (link.value == 0 && gpu.chart.links_once_up.contains(link.key.labels.values)) ++down;
  }
  return down > 0 ? Finding(fmt::format("{} down", down)) : std::nullopt;
}

Finding pcie_errors(const Patient& gpu) {
  auto errors = rose_past(gpu, "PCIe errors",
                          sum_of(gpu, "gpu_pcie_errors_total", severity::correctable), 0, hour);
  auto replays =
      rose_past(gpu, "PCIe replays", gpu.view.value("gpu_pcie_replays_total"), 1000, hour);
  return errors ? errors : replays;
}

// A Mac counts its own resets.
Finding was_reset(const Patient& gpu) {
  const bool has_risen = gpu.view.identity.vendor == "apple" &&
                         rose_past(gpu, "resets", gpu.view.value("gpu_resets_total"), 0, brief);
  return found_if(has_risen || is_recent(gpu, gpu.chart.faults.standing(Incident::reset), brief));
}

constexpr std::string_view with_the_state = "The driver stops saying so.";
constexpr std::string_view after_brief = "After 10 minutes.";
constexpr std::string_view after_an_hour = "Within an hour of the last ones.";
constexpr std::string_view when_put_right = "It is [put right](#when-a-logged-fault-clears).";

using enum Level;
using enum Action;

// clang-format off
constexpr auto rules = std::to_array<TestedRule>({
  {{"lost", failed, reboot, "The GPU does not answer, or has gone.", "It answers, or 15 minutes after it has gone."},
   [](const Patient& gpu) { return found_if(gpu.view.status == GpuStatus::down && !gpu.chart.has_failed_power); }},
  {{"power_management", failed, reboot, "The GPU has failed to suspend or resume.", "It answers."},
   [](const Patient& gpu) { return found_if(gpu.view.status == GpuStatus::down && gpu.chart.has_failed_power); }},
  {{"needs_reboot", failed, reboot, "The driver has logged that the GPU is dead.", when_put_right},
   [](const Patient& gpu) { return found_if(still_stands(gpu, gpu.chart.faults.standing(Incident::needs_reboot))); }},
  {{"needs_reset", failed, reset, "The driver has logged that the GPU cannot go on.", when_put_right},
   [](const Patient& gpu) { return found_if(still_stands(gpu, gpu.chart.faults.standing(Incident::needs_reset))); }},
  {{"recovery_reboot", failed, reboot, "NVIDIA's driver asks for a reboot.", with_the_state},
   [](const Patient& gpu) { return found_if(asks_for(gpu, "reboot")); }},
  {{"recovery_reset", failed, reset, "NVIDIA's driver asks for a reset.", with_the_state},
   [](const Patient& gpu) { return found_if(asks_for(gpu, "reset") || asks_for(gpu, "drain_and_reset")); }},
  {{"recovery_other", degraded, restart_job, "NVIDIA's driver asks to drain traffic between GPUs, or for another step.", with_the_state},
   [](const Patient& gpu) { return found_if(asks_for(gpu, "drain_p2p") || asks_for(gpu, "recover_imex") || asks_for(gpu, "other")); }},
  {{"xid_service", failed, service, "An XID says that a power cable is not connected.", when_put_right}, xid<XidClass::service>},
  {{"xid_reboot", failed, reboot, "An XID asks for a reboot.", when_put_right}, xid<XidClass::reboot>},
  {{"xid_reset", failed, reset, "An XID asks for a reset.", when_put_right}, xid<XidClass::reset>},
  {{"xid_suspect", degraded, reset, "An XID may mean a fault of the GPU.", when_put_right}, xid<XidClass::suspect>},
  {{"xid_program", ok, restart_job, "An XID has ended a program, and the GPU works on.", after_brief}, xid<XidClass::program>},
  {{"xid_notice", ok, none, "An XID asks for nothing by itself.", after_brief}, xid<XidClass::notice>},
  {{"switch_failed", failed, reboot, "An NVSwitch has stopped.", when_put_right}, switch_fault<true>},
  {{"switch_fault", degraded, reset, "A port of an NVSwitch has had a fatal error.", when_put_right}, switch_fault<false>},
  {{"was_reset", degraded, restart_job, "The driver has reset the GPU, and its jobs may have lost their work.", after_brief}, was_reset},
  {{"hang", ok, restart_job, "A job has hung, and the driver has stopped it.", after_brief},
   [](const Patient& gpu) { return found_if(is_recent(gpu, gpu.chart.faults.standing(Incident::hang), brief)); }},

  {{"memory_uncorrectable", failed, reset, "Memory has had an uncorrectable error.", "The hardware's count is 0 again, after a reset or a reload of the driver."},
   [](const Patient& gpu) { return found_if(gpu.chart.has_uncorrectable_errors); }},
  {{"memory_unrepairable", failed, service, "A bad row or page could not be replaced, or the driver calls the memory worn out.", "The card is replaced."},
   [](const Patient& gpu) {
     return found_if(is_set(gpu, "gpu_memory_row_remap_failed") || is_set(gpu, "gpu_memory_page_retirement_failed") ||
                     is_set(gpu, "gpu_memory_unrepairable") || is_set(gpu, "gpu_memory_sram_threshold_exceeded") ||
                     gpu.chart.faults.standing(Incident::worn_memory));
   }},
  {{"memory_worn", degraded, service, "An NVIDIA GPU has retired 63 pages, or has replaced 512 rows for uncorrectable errors.", "The card is replaced."},
   [](const Patient& gpu) {
     return found_if((gpu.view.identity.vendor == "nvidia" && sum_of(gpu, "gpu_memory_retired_pages_total") >= 63) ||
                     gpu.view.value("gpu_memory_remapped_rows_total", severity::uncorrectable) >= 512);
   }},
  {{"repair_pending", degraded, reset, "A bad row, page or part is in use until a reset.", with_the_state},
   [](const Patient& gpu) {
     return found_if(is_set(gpu, "gpu_memory_row_remap_pending") || is_set(gpu, "gpu_memory_page_retirement_pending") ||
                     is_set(gpu, "gpu_repair_pending"));
   }},
  {{"memory_correctable", degraded, none, "Memory has had over 100 correctable errors in an hour.", after_an_hour},
   [](const Patient& gpu) { return rose_past(gpu, "ECC", gpu.view.value("gpu_memory_errors_total", severity::correctable), 100, hour); }},
  {{"inforom_corrupt", degraded, service, "The board's records fail their checksum.", with_the_state},
   [](const Patient& gpu) { return found_if(is_set(gpu, "gpu_inforom_corrupt")); }},

  {{"fabric_down", failed, reset, "The GPU has not joined its NVSwitch fabric, so CUDA cannot start on it.", "It has joined."},
   [](const Patient& gpu) { return found_if(gpu.view.value("gpu_fabric_up") == 0); }},
  {{"fabric_degraded", degraded, reset, "The fabric reports a problem with the GPU's links or routes.", with_the_state},
   [](const Patient& gpu) { return found_if(is_set(gpu, "gpu_fabric_up") && is_set(gpu, "gpu_fabric_problem_info")); }},
  {{"link_down", degraded, reset, "A link to another GPU was up, and is down.", "It is up."}, link_down},
  {{"link_errors", degraded, service, "The links to other GPUs have had over 100 errors in an hour.", after_an_hour},
   [](const Patient& gpu) { return rose_past(gpu, "link errors", sum_of(gpu, "gpu_link_errors_total"), 100, hour); }},
  {{"pcie_errors", degraded, service, "PCIe has had an uncorrectable error, or over 1,000 replays, in an hour.", after_an_hour}, pcie_errors},
  {{"pcie_narrow", degraded, service, "The GPU is over 20 % busy on fewer PCIe lanes than it has.", "It has all its lanes, or is idle."}, narrow_link},

  {{"overheated", failed, service, "A sensor is at its shutdown temperature, or with none, 10 °C past its limit.", "It has cooled."},
   [](const Patient& gpu) { return hottest_past(gpu, overheated_from); }},
  {{"hot", degraded, service, "A sensor is within 5 °C of its limit, or a core that has none, except Apple's, is at 95 °C.", "It has cooled."},
   [](const Patient& gpu) { return hottest_past(gpu, hot_from); }},
  {{"fan_stopped", degraded, service, "A fan is driven at over half speed and does not turn, while the core is over 70 °C.", "It turns, or the core has cooled."}, stopped_fan},
  {{"thermal_throttling", degraded, service, "Heat has slowed the GPU for over a quarter of five minutes.", "That share falls."},
   [](const Patient& gpu) { return throttled_past(gpu, throttle::thermal, 0.25); }},
  {{"power_brake", degraded, service, "The power supply has slowed the GPU for over 1 % of five minutes.", "That share falls."},
   [](const Patient& gpu) { return throttled_past(gpu, throttle::brake, 0.01); }},
});
// clang-format on

}  // namespace

std::span<const TestedRule> health_rules() { return rules; }

}  // namespace gputally
