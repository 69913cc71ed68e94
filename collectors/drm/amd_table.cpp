#include "collectors/drm/amd_table.h"

#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

// Bits of indep_throttle_status, from Linux's amdgpu_smu.h.
constexpr std::uint64_t power_bits = 0xFFFF;
constexpr std::uint64_t current_bits = 0xFFFFULL << 16U;
constexpr std::uint64_t thermal_bits = 0xFFFFULL << 32U;
constexpr std::uint64_t other_bits = 0xFFFFULL << 48U;
constexpr std::uint64_t hotspot_bit = 1ULL << 36U;

// RDNA3 and RDNA4 set the hotspot bit when cold and idle.
bool is_hotspot_near_limit(const GpuMetrics& table, Hwmon& hwmon, Pass& pass) {
  constexpr double usual_limit = 100;
  constexpr double margin = 10;
  const auto hotspot = table.divided(Field::hotspot_temperature, 1);
  return hotspot >= hwmon.temperature_limit(pass, "hotspot").value_or(usual_limit) - margin;
}

void report_residencies(const GpuMetrics& table, Reading& out) {
  const auto clock = table.raw(Field::residency_clock);
  if (!clock) return;
  for (const auto field :
       {Field::power_residency, Field::prochot_residency, Field::socket_heat_residency,
        Field::regulator_heat_residency, Field::memory_heat_residency}) {
    out.counter(
        "gpu_throttled_seconds_total",
        {field == Field::power_residency ? throttle::power : throttle::thermal}, table.raw(field),
        {.drop = Drop::wrap, .bits = 32, .reference = clock, .part = static_cast<unsigned>(field)});
  }
}

}  // namespace

// On APUs the unit depends on the firmware, so only a value that fits one unit alone is taken.
std::optional<double> table_utilization(const GpuMetrics& table) {
  const auto raw = table.raw(Field::gfx_activity);
  if (!table.is_apu()) return table.divided(Field::gfx_activity, 100);
  return raw == 0U || raw > 100U ? table.divided(Field::gfx_activity, 1e4) : std::nullopt;
}

std::optional<double> table_watts(const GpuMetrics& table) {
  if (!table.is_apu()) return if_positive(table.divided(Field::socket_power, 1));
  return table.raw(Field::socket_power) >= 1000U ? table.divided(Field::socket_power, 1e3)
                                                 : std::nullopt;
}

std::optional<double> table_hertz(const GpuMetrics& table, Field clock) {
  const auto megahertz = table.divided(clock, 1);
  if (!megahertz) return std::nullopt;
  return *megahertz * 1e6;
}

// While the core is gated, RDNA's "current" clock is only its target.
std::optional<double> table_core_hertz(const GpuMetrics& table) {
  const bool gated =
      table.raw(Field::average_core_clock) == 0U && table.raw(Field::gfx_activity) == 0U;
  const auto current = table_hertz(table, Field::core_clock);
  return current && !gated ? current : table_hertz(table, Field::average_core_clock);
}

void report_video_engines(const GpuMetrics& table, Reading& out) {
  double percent = 0;
  int engines = 0;
  for (const auto activity : table.values(Field::video_activity)) {
    if (activity > 100) continue;
    percent += static_cast<double>(activity);
    ++engines;
  }
  if (engines == 0) return;
  out.level("gpu_engine_busy_seconds_total", {engine::video}, percent / 100);
  out.gauge("gpu_engine_capacity", {engine::video}, engines);
}

void report_throttling(const GpuMetrics& table, Hwmon& hwmon, Pass& pass) {
  report_residencies(table, pass.out);
  auto bits = table.raw(Field::throttle_bits);
  if (!bits) return;
  if ((*bits & hotspot_bit) != 0 && !is_hotspot_near_limit(table, hwmon, pass))
    *bits &= ~hotspot_bit;
  for (const auto& [reason, mask] : {std::pair{throttle::power, power_bits},
                                     {throttle::current, current_bits},
                                     {throttle::thermal, thermal_bits},
                                     {throttle::other, other_bits}}) {
    pass.out.level("gpu_throttled_seconds_total", {reason}, (*bits & mask) != 0);
  }
}

// A sensor that is not fitted reads 0.
void report_other_sensors(const GpuMetrics& table, const Hwmon& hwmon, Reading& out) {
  for (const auto& [sensor, field] : {std::pair{"core", Field::edge_temperature},
                                      {"hotspot", Field::hotspot_temperature},
                                      {"memory", Field::memory_temperature},
                                      {"soc", Field::soc_temperature},
                                      {"vr_core", Field::core_regulator_temperature},
                                      {"vr_soc", Field::soc_regulator_temperature},
                                      {"vr_memory", Field::memory_regulator_temperature}}) {
    if (hwmon.has_temperature(sensor)) continue;
    out.gauge("gpu_temperature_celsius", {sensor},
              if_positive(table.divided(field, table.is_apu() ? 100 : 1)));
  }
  if (!hwmon.has_fan_speed()) {
    out.gauge("gpu_fan_speed_rpm", {"1"}, if_positive(table.divided(Field::fan_speed, 1)));
  }
  out.gauge("gpu_rail_power_watts", {"graphics"}, table.divided(Field::gfx_power, 1e3));
}

void report_xgmi(const GpuMetrics& table, Reading& out) {
  constexpr CounterRule kibibytes{.per_unit = 1.0 / 1024};
  for (std::size_t i = 0; i < table.elements(Field::xgmi_read); ++i) {
    const auto link = std::to_string(i);
    out.counter("gpu_link_received_bytes_total", {link}, table.raw(Field::xgmi_read, i), kibibytes);
    out.counter("gpu_link_transmitted_bytes_total", {link}, table.raw(Field::xgmi_written, i),
                kibibytes);
  }
}

}  // namespace gputally::drm
