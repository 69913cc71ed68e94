#include "collectors/nvml/sensors.h"

#include <algorithm>
#include <utility>

#include "model/vocabulary.h"

namespace gputally::nvml {
namespace {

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

std::optional<double> read_hertz(Calls& calls, const Get<ClockType, unsigned*>& function,
                                 ClockType type) {
  const auto megahertz = calls.get(subject::clocks, function, type);
  return megahertz ? std::optional(static_cast<double>(*megahertz) * 1e6) : std::nullopt;
}

std::optional<double> read_engine(Calls& calls, std::string_view name,
                                  const Get<unsigned*, unsigned*>& function) {
  unsigned percent = 0;
  unsigned period = 0;
  if (!calls.run(name.data(), function, calls.device, &percent, &period)) return std::nullopt;
  if (percent <= 100) return percent / 100.0;
  ++calls.out.sentinels;
  return std::nullopt;
}

constexpr std::array clock_domains{std::pair{"core", ClockType::graphics},
                                   std::pair{"memory", ClockType::memory},
                                   std::pair{"video", ClockType::video}};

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

void SideEngines::sample(Calls& calls, std::optional<double> used_bytes, bool is_full) {
  const Instant now = calls.out.time;
  const std::array engines{std::pair{engine::encode, calls.api.encoder},
                           std::pair{engine::decode, calls.api.decoder},
                           std::pair{engine::jpeg, calls.api.jpeg},
                           std::pair{engine::optical_flow, calls.api.optical_flow}};
  if (!used_bytes || std::exchange(used_bytes_, used_bytes) != used_bytes) stirred_at_ = now;
  const bool is_due = is_full || now - stirred_at_ < Seconds{30} || now - read_at_ > Seconds{20};
  if (is_due) read_at_ = now;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    const auto& [name, function] = engines.at(i);
    std::optional<double>& share = shares_.at(i);
    if (is_due || worked_at_.at(i) > after(now, Seconds{-300}))
      share = read_engine(calls, name, function);
    if (share > 0) worked_at_.at(i) = now;
    if (!share) continue;
    calls.out.level("gpu_engine_busy_seconds_total", {name}, share);
    calls.out.gauge("gpu_engine_capacity", {name}, 1);  // the figure is a mean over the engines
  }
}

std::optional<double> sample_load(Calls& calls) {
  Utilization percent{};
  if (!calls.run(subject::utilization, calls.api.utilization, calls.device, &percent))
    return std::nullopt;
  calls.out.gauge("gpu_utilization_ratio", {}, percent.gpu / 100.0);
  calls.out.level("gpu_memory_busy_seconds_total", {}, percent.memory / 100.0);
  return percent.gpu <= 100 ? std::optional(percent.gpu / 100.0) : std::nullopt;
}

bool sample_power(Calls& calls, bool is_full) {
  const auto millijoules = calls.get<std::uint64_t>(subject::energy, calls.api.millijoules);
  calls.out.counter("gpu_energy_joules_total", {}, millijoules, {.per_unit = 1e3});
  // From Ampere on, the usual figure is a mean over a second, which hides peaks.
  const auto instant = calls.field("instant power", FieldId::instant_milliwatts);
  if (instant > 0U) calls.out.gauge("gpu_power_peak_watts", {}, divided(instant, 1e3));
  calls.out.least_watts = 0.25;  // a driver that is asked too often answers 0
  auto milliwatts = instant;
  if (is_full || !millijoules || instant.value_or(0) == 0) {
    milliwatts = calls.get(subject::power, calls.api.milliwatts);
    if (calls.was_unsupported()) milliwatts = instant;
  }
  calls.out.gauge("gpu_power_watts", {}, divided(milliwatts, 1e3));
  return millijoules.has_value();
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
  MarginV1 margin{.version = versioned<MarginV1>(1)};
  if (calls.run("temperature limits", calls.api.margin, calls.device, &margin)) {
    out.gauge("gpu_temperature_margin_celsius", {}, margin.celsius);
  }
  inspect_fans(calls);
}

void inspect_clocks(Calls& calls) {
  for (const auto& [domain, type] : clock_domains)
    calls.out.gauge("gpu_clock_hertz", {domain}, read_hertz(calls, calls.api.clock, type));
}

// The module is the GPU with its Grace CPU.
void inspect_power(Calls& calls, bool& may_have_module) {
  Reading& out = calls.out;
  out.gauge("gpu_power_limit_watts", {},
            divided(calls.get("power limit", calls.api.power_limit), 1e3));
  std::array<Calls::Field, 4> fields{{{FieldId::mean_milliwatts, power_scope::memory},
                                      {FieldId::mean_milliwatts, power_scope::module},
                                      {FieldId::limit_milliwatts, power_scope::module},
                                      {FieldId::millijoules, power_scope::module}}};
  calls.fill("power rails", std::span(fields).first(may_have_module ? 4 : 1));
  may_have_module = may_have_module &&
                    std::any_of(fields.begin() + 1, fields.end(), [](const Calls::Field& field) {
                      return !field.is_unsupported && field.value != 0U;
                    });
  for (auto& field : fields) {
    if (field.value == 0U) field.value.reset();  // a rail that is not there
  }
  const auto& [memory, module, module_limit, module_energy] = fields;
  out.gauge("gpu_rail_power_watts", {"memory"}, divided(memory.value, 1e3));
  out.gauge("gpu_rail_power_watts", {"module"}, divided(module.value, 1e3));
  out.gauge("gpu_rail_power_limit_watts", {"module"}, divided(module_limit.value, 1e3));
  out.counter("gpu_rail_energy_joules_total", {"module"}, module_energy.value, {.per_unit = 1e3});
}

void inspect_limits(Calls& calls) {
  Reading& out = calls.out;
  const auto celsius = [&](Threshold which) {
    return celsius_if_fitted(calls.get("temperature limits", calls.api.threshold, which));
  };
  out.gauge("gpu_temperature_limit_celsius", {"core"}, celsius(Threshold::slowdown));
  out.gauge("gpu_temperature_limit_celsius", {"memory"}, celsius(Threshold::memory_max));
  out.gauge("gpu_temperature_shutdown_celsius", {"core"}, celsius(Threshold::shutdown));
  for (const auto& [domain, type] : clock_domains)
    out.gauge("gpu_clock_max_hertz", {domain}, read_hertz(calls, calls.api.max_clock, type));
  out.gauge("gpu_power_max_limit_watts", {},
            divided(calls.field("power limit", FieldId::max_limit_milliwatts), 1e3));
  out.gauge("gpu_power_default_limit_watts", {},
            divided(calls.field("power limit", FieldId::default_limit_milliwatts), 1e3));
}

}  // namespace gputally::nvml
