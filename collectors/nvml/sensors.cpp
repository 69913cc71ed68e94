#include "collectors/nvml/sensors.h"

#include "host/platform.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::nvml {
namespace {

constexpr Metric throttled = "gpu_throttled_seconds_total";

std::optional<double> read_core_celsius(Calls& calls) {
  TemperatureV1 newer{.version = versioned<TemperatureV1>(1)};
  if (calls.run(subject::temperature, calls.api.temperature_v1, calls.device, &newer))
    return newer.celsius;
  return calls.was_unsupported()
             ? divided(calls.get(subject::temperature, calls.api.temperature, 0U), 1)
             : std::nullopt;
}

// A sensor or limit that is not there can read 0.
std::optional<double> celsius_if_fitted(std::optional<std::uint64_t> value) {
  return value == 0U ? std::nullopt : divided(value, 1);
}

void inspect_fans(Calls& calls) {
  const auto stated = calls.get(subject::fans, calls.api.fan_count);
  for (unsigned fan = 0; fan < std::min<std::uint64_t>(stated.value_or(1), 16); ++fan) {
    const auto label = std::to_string(fan + 1);
    auto percent = calls.get(subject::fans, calls.api.fan_percent, fan);
    if (fan == 0 && calls.was_unsupported())
      percent = calls.get(subject::fans, calls.api.first_fan_percent);
    calls.out.gauge("gpu_fan_speed_ratio", {label}, divided(percent, 100));
    FanSpeedV1 speed{.version = versioned<FanSpeedV1>(1), .fan = fan};
    if (calls.run(subject::fans, calls.api.fan_rpm, calls.device, &speed))
      calls.out.gauge("gpu_fan_speed_rpm", {label}, speed.rpm);
  }
}

// Returns whether the driver counts this time itself.
bool report_throttled_time(Calls& calls, std::string_view reason,
                           std::span<const Calls::Field> fields,
                           std::optional<PerfPolicy> older_call) {
  bool is_counted = false;
  for (const auto& field : fields) {
    calls.out.counter(throttled, {reason}, field.value,
                      {.per_unit = 1e9, .part = static_cast<unsigned>(field.id)});
    is_counted = is_counted || !field.is_unsupported;
  }
  if (is_counted || !older_call) return is_counted;
  ViolationTime time{};
  if (calls.run(subject::throttling, calls.api.violation, calls.device, *older_call, &time)) {
    calls.out.counter(throttled, {reason}, calls.checked(time.nanoseconds), {.per_unit = 1e9});
  }
  return !calls.was_unsupported();
}

}  // namespace

MemoryUse read_memory(Calls& calls, Handle device) {
  const auto bytes = [&](std::uint64_t value) { return divided(calls.checked(value), 1); };
  MemoryV2 newer{.version = versioned<MemoryV2>(2)};
  if (calls.run(subject::memory, calls.api.memory_v2, device, &newer)) {
    return {bytes(newer.used), bytes(newer.total), bytes(newer.reserved)};
  }
  if (!calls.was_unsupported()) return {};
  Memory older{};
  if (calls.run(subject::memory, calls.api.memory, device, &older))
    return {bytes(older.used), bytes(older.total)};
  return {.is_unified = calls.status() == Status::not_supported};
}

std::optional<double> sample_load(Calls& calls) {
  for (const auto& [name, function] :
       {std::pair{engine::encode, calls.api.encoder}, {engine::decode, calls.api.decoder}}) {
    unsigned percent = 0;
    unsigned period = 0;
    if (!calls.run(name.data(), function, calls.device, &percent, &period)) continue;
    if (percent > 100) {
      ++calls.out.sentinels;
      continue;
    }
    calls.out.level("gpu_engine_busy_seconds_total", {name}, percent / 100.0);
    calls.out.gauge("gpu_engine_capacity", {name}, 1);  // the figure is a mean over the engines
  }
  Utilization percent{};
  if (!calls.run(subject::utilization, calls.api.utilization, calls.device, &percent))
    return std::nullopt;
  calls.out.gauge("gpu_utilization_ratio", {}, percent.gpu / 100.0);
  calls.out.level("gpu_memory_busy_seconds_total", {}, percent.memory / 100.0);
  return percent.gpu <= 100 ? std::optional(percent.gpu / 100.0) : std::nullopt;
}

void sample_power(Calls& calls) {
  auto milliwatts = calls.get(subject::power, calls.api.milliwatts);
  if (calls.was_unsupported())
    milliwatts = calls.field(subject::power, FieldId::instant_milliwatts);
  calls.out.gauge("gpu_power_watts", {}, divided(milliwatts, 1e3));
  calls.out.counter("gpu_energy_joules_total", {},
                    calls.get<std::uint64_t>(subject::energy, calls.api.millijoules),
                    {.per_unit = 1e3});
}

// They came with driver 575 and were renumbered within 580, in 580.82 on Linux and 581 on Windows.
std::optional<FieldId> first_slowdown_field(std::string_view driver_version) {
  constexpr FieldId before_renumbering{251};
  const auto major = parse_integer<unsigned>(take_piece(driver_version, '.')).value_or(0);
  const auto minor = parse_integer<unsigned>(take_piece(driver_version, '.')).value_or(0);
  const std::pair version(major, minor);
  if (major < 575) return std::nullopt;
  if (version <= std::pair(580U, 65U)) return before_renumbering;
  if (version >= std::pair(580U, is_windows ? 999U : 82U)) return FieldId::software_thermal_ns;
  return std::nullopt;  // it could be either
}

void sample_throttling(Calls& calls, std::optional<FieldId> first_slowdown) {
  const auto slowdown = [&](FieldId id) {
    const auto place =
        static_cast<unsigned>(id) - static_cast<unsigned>(FieldId::software_thermal_ns);
    return Calls::Field{.id = FieldId{static_cast<unsigned>(first_slowdown.value_or(id)) + place},
                        .is_unsupported = true};
  };
  std::array<Calls::Field, 5> times{{{FieldId::power_capped_ns},
                                     {FieldId::sync_boost_ns},
                                     slowdown(FieldId::software_thermal_ns),
                                     slowdown(FieldId::hardware_thermal_ns),
                                     slowdown(FieldId::power_brake_ns)}};
  calls.fill(subject::throttling, std::span(times).first(first_slowdown ? 5 : 2));
  const auto bits = calls.get<std::uint64_t>(subject::throttling, calls.api.clock_reasons);
  const auto report = [&](std::string_view reason, std::uint64_t mask,
                          std::span<const Calls::Field> fields = {},
                          std::optional<PerfPolicy> older_call = {}) {
    if (!report_throttled_time(calls, reason, fields, older_call) && bits)
      calls.out.level(throttled, {reason}, (*bits & mask) != 0);
  };
  using namespace reason_bit;
  const std::span<const Calls::Field> all(times);
  report(throttle::power, power_cap, all.subspan(0, 1), PerfPolicy::power);
  report(throttle::thermal, software_thermal | hardware_thermal, all.subspan(2, 2),
         PerfPolicy::thermal);
  report(throttle::brake, power_brake, all.subspan(4, 1));
  report(throttle::sync, sync_boost, all.subspan(1, 1));
  report(throttle::setting, application_clocks | display_clocks);
  // The general bit is also set with each of the two causes that have a bit of their own.
  const bool is_explained = (bits.value_or(0) & (hardware_thermal | power_brake)) != 0;
  report(throttle::other, is_explained ? 0 : hardware_slowdown);
}

void sample_performance_state(Calls& calls, std::set<std::uint64_t>& seen) {
  const auto current = calls.get("performance state", calls.api.performance_state);
  if (!current || *current > 15) return;  // 32 is "unknown"
  seen.insert(*current);
  for (const auto state : seen) {
    calls.out.level("gpu_performance_residency_seconds_total", {"P" + std::to_string(state)},
                    state == current);
  }
}

void inspect_heat(Calls& calls) {
  Reading& out = calls.out;
  out.gauge("gpu_temperature_celsius", {"core"}, read_core_celsius(calls));
  out.gauge("gpu_temperature_celsius", {"memory"},
            celsius_if_fitted(calls.field(subject::temperature, FieldId::memory_temperature)));
  const auto limit = [&](Threshold which) {
    return celsius_if_fitted(calls.get("temperature limits", calls.api.threshold, which));
  };
  out.gauge("gpu_temperature_limit_celsius", {"core"}, limit(Threshold::slowdown));
  out.gauge("gpu_temperature_limit_celsius", {"memory"}, limit(Threshold::memory_max));
  out.gauge("gpu_temperature_shutdown_celsius", {"core"}, limit(Threshold::shutdown));
  MarginV1 margin{.version = versioned<MarginV1>(1)};
  if (calls.run("temperature limits", calls.api.margin, calls.device, &margin)) {
    out.gauge("gpu_temperature_margin_celsius", {}, margin.celsius);
  }
  inspect_fans(calls);
}

void inspect_clocks_and_limit(Calls& calls) {
  const auto hertz = [&](const Get<ClockType, unsigned*>& function, ClockType type) {
    const auto megahertz = calls.get(subject::clocks, function, type);
    return megahertz ? std::optional(static_cast<double>(*megahertz) * 1e6) : std::nullopt;
  };
  for (const auto& [domain, type] : {std::pair{"core", ClockType::graphics},
                                     {"memory", ClockType::memory},
                                     {"video", ClockType::video}}) {
    calls.out.gauge("gpu_clock_hertz", {domain}, hertz(calls.api.clock, type));
    calls.out.gauge("gpu_clock_max_hertz", {domain}, hertz(calls.api.max_clock, type));
  }
  calls.out.gauge("gpu_power_limit_watts", {},
                  divided(calls.get("power limit", calls.api.power_limit), 1e3));
}

}  // namespace gputally::nvml
