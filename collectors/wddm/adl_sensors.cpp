// PMLog, and the Overdrive calls of the cards that came before it.

#include "collectors/wddm/adl.h"

namespace gputally::wddm {
namespace {

bool read_pm_log(const Adl& adl, int adapter, Reading& out) {
  PmLog log;
  if (!adl.call("ADL2_New_QueryPMLogData_Get", adapter, &log)) return false;
  const auto sensor = [&](std::size_t id, double factor = 1, double divisor = 1) {
    const auto [is_supported, value] = log.sensors.at(id);
    return is_supported != 0 ? std::optional(value * factor / divisor) : std::nullopt;
  };
  const auto first_of = [&](std::size_t id, std::size_t other) {
    return if_positive(sensor(id)) ? sensor(id) : if_positive(sensor(other));
  };
  const auto before = out.gauges.size();
  out.gauge("gpu_power_watts", {}, first_of(73, 23));  // the board's, else the chip's
  out.gauge("gpu_utilization_ratio", {}, sensor(19, 1, 100));
  out.level("gpu_memory_busy_seconds_total", {}, sensor(20, 1, 100));
  out.gauge("gpu_clock_hertz", {"core"}, sensor(1, 1e6));
  out.gauge("gpu_clock_hertz", {"memory"}, sensor(2, 1e6));
  out.gauge("gpu_temperature_celsius", {"core"}, first_of(8, 28));
  out.gauge("gpu_temperature_celsius", {"memory"}, if_positive(sensor(9)));
  out.gauge("gpu_temperature_celsius", {"hotspot"}, if_positive(sensor(27)));
  out.gauge("gpu_fan_speed_rpm", {"1"}, sensor(14));
  out.gauge("gpu_fan_speed_ratio", {"1"}, sensor(15, 1, 100));
  out.gauge("gpu_voltage_volts", {"core"}, if_positive(sensor(21, 1, 1e3)));
  return out.gauges.size() > before;
}

void read_overdrive_activity(const Adl& adl, int adapter, Reading& out) {
  OverdriveStatus status{};
  if (!adl.call("ADL2_OverdriveN_PerformanceStatus_Get", adapter, &status)) {
    Overdrive5Activity older;
    if (!adl.call("ADL2_Overdrive5_CurrentActivity_Get", adapter, &older)) return;
    status = {older.core_10khz, older.memory_10khz, {}, older.busy_percent};
  }
  out.gauge("gpu_utilization_ratio", {}, status.busy_percent / 100.0);
  out.spot_utilization = true;
  out.gauge("gpu_clock_hertz", {"core"}, if_positive(status.core_10khz * 1e4));
  out.gauge("gpu_clock_hertz", {"memory"}, if_positive(status.memory_10khz * 1e4));
}

void inspect_overdrive_heat(const Adl& adl, int adapter, Reading& out) {
  constexpr int edge = 1;
  Overdrive5Temperature heat;
  if (adl.call("ADL2_OverdriveN_Temperature_Get", adapter, edge, &heat.millicelsius) ||
      adl.call("ADL2_Overdrive5_Temperature_Get", adapter, 0, &heat)) {
    out.gauge("gpu_temperature_celsius", {"core"}, if_positive(heat.millicelsius / 1e3));
  }
  if (Overdrive5Fan fan{.unit = Overdrive5Fan::rpm};
      adl.call("ADL2_Overdrive5_FanSpeed_Get", adapter, 0, &fan))
    out.gauge("gpu_fan_speed_rpm", {"1"}, fan.speed);
  if (Overdrive5Fan fan{.unit = Overdrive5Fan::percent};
      adl.call("ADL2_Overdrive5_FanSpeed_Get", adapter, 0, &fan))
    out.gauge("gpu_fan_speed_ratio", {"1"}, fan.speed / 100.0);
}

}  // namespace

bool read_adl_sensors(const Adl& adl, int adapter, Depth depth, Reading& out) {
  if (read_pm_log(adl, adapter, out)) return true;
  read_overdrive_activity(adl, adapter, out);
  if (int power = 0; adl.call("ADL2_Overdrive6_CurrentPower_Get", adapter, 0, &power))
    out.gauge("gpu_power_watts", {}, if_positive(power / 256.0));
  if (depth == Depth::full || out.gauges.empty()) inspect_overdrive_heat(adl, adapter, out);
  return !out.gauges.empty();
}

}  // namespace gputally::wddm
