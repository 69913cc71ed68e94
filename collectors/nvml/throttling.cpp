#include "collectors/nvml/throttling.h"

#include <algorithm>

#include "host/platform.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::nvml {
namespace {

constexpr Metric throttled = "gpu_throttled_seconds_total";

void report_bits(Reading& out, std::string_view reason, std::optional<std::uint64_t> bits,
                 std::uint64_t mask) {
  if (bits) out.level(throttled, {reason}, (*bits & mask) != 0);
}

// Returns whether the driver has any of these counters.
bool report_fields(Reading& out, std::string_view reason, std::span<const Calls::Field> fields) {
  bool is_counted = false;
  for (const auto& field : fields) {
    out.counter(throttled, {reason}, field.value,
                {.per_unit = 1e9, .part = static_cast<unsigned>(field.id)});
    is_counted = is_counted || !field.is_unsupported;
  }
  return is_counted;
}

// The older call, with its answer in the form of a field's.
Calls::Field read_violation(Calls& calls, PerfPolicy policy) {
  ViolationTime time{};
  if (calls.run(subject::throttling, calls.api.violation, calls.device, policy, &time))
    return {.value = calls.checked(time.nanoseconds)};
  return {.is_unsupported = calls.was_unsupported()};
}

}  // namespace

Throttling::Throttling(std::string_view driver_version, Instant now)
    : slowdown_fields_(slowdown_fields_of(driver_version)),
      epoch_(static_cast<std::uint64_t>(now.time_since_epoch().count())) {}

// They came with driver 575 and were renumbered within 580, in 580.82 on Linux and 581 on Windows.
// In any other driver, the same numbers mean something else.
std::optional<Throttling::SlowdownFields> Throttling::slowdown_fields_of(
    std::string_view driver_version) {
  const auto major = parse_integer<unsigned>(take_piece(driver_version, '.')).value_or(0);
  const auto minor = parse_integer<unsigned>(take_piece(driver_version, '.')).value_or(0);
  const std::pair version(major, minor);
  if (major < 575) return std::nullopt;
  if (version <= std::pair(580U, 65U)) return {{FieldId{251}, FieldId{252}, FieldId{253}}};
  if (version < std::pair(580U, is_windows ? 999U : 82U))
    return std::nullopt;  // it could be either
  return {{FieldId::software_thermal_ns, FieldId::hardware_thermal_ns, FieldId::power_brake_ns}};
}

// The counters are slow to read and keep their own time, so ticks mostly need only the bits.
void Throttling::sample(Calls& calls, bool is_full) {
  using namespace reason_bit;
  Reading& out = calls.out;
  const Bits bits = calls.get<std::uint64_t>(subject::throttling, calls.api.clock_reasons);
  if (!bits || (*bits & power_cap) != 0) capped_at_ = out.time;
  if (is_full || !counted_at_ || out.time - *counted_at_ > Seconds{30}) read_counters(calls, bits);
  report_bits(out, throttle::setting, bits, application_clocks | display_clocks);
  // The general bit is also set with each of the two causes that have a bit of their own.
  const bool is_explained = (bits.value_or(0) & (hardware_thermal | power_brake)) != 0;
  report_bits(out, throttle::other, bits, is_explained ? 0 : hardware_slowdown);
}

void Throttling::read_counters(Calls& calls, Bits bits) {
  using namespace reason_bit;
  Reading& out = calls.out;
  const auto ids = slowdown_fields_.value_or(SlowdownFields{});
  std::array<Calls::Field, 5> fields{{{FieldId::power_capped_ns},
                                      {FieldId::sync_boost_ns},
                                      {.id = ids.brake, .is_unsupported = true},
                                      {.id = ids.software_heat, .is_unsupported = true},
                                      {.id = ids.hardware_heat, .is_unsupported = true}}};
  calls.fill(subject::throttling, std::span(fields).first(slowdown_fields_ ? 5 : 2));
  const auto& [cap, sync, brake, software_heat, hardware_heat] = fields;
  const bool has_all = std::all_of(fields.begin(), fields.end(),
                                   [](const auto& field) { return field.value.has_value(); });
  counted_at_ = has_all ? std::optional(out.time) : std::nullopt;

  report_power_cap(calls, cap.is_unsupported ? read_violation(calls, PerfPolicy::power) : cap,
                   bits);
  report_heat(calls, std::array{software_heat, hardware_heat}, bits);
  if (!report_fields(out, throttle::brake, {&brake, 1}))
    report_bits(out, throttle::brake, bits, power_brake);
  if (!report_fields(out, throttle::sync, {&sync, 1}))
    report_bits(out, throttle::sync, bits, sync_boost);
}

// On some cards the counter rises under a light load too, so it counts only once the bit has shown.
void Throttling::report_power_cap(Calls& calls, const Calls::Field& field, Bits bits) {
  constexpr Seconds trust{60};
  Reading& out = calls.out;
  if (field.is_unsupported) return report_bits(out, throttle::power, bits, reason_bit::power_cap);
  if (!field.value) return;
  const auto before = std::exchange(claimed_cap_ns_, field.value).value_or(*field.value);
  if (*field.value > before && capped_at_ && out.time - *capped_at_ < trust)
    believed_cap_ns_ += *field.value - before;
  out.counter(throttled, {throttle::power}, believed_cap_ns_, {.per_unit = 1e9, .epoch = epoch_});
}

// The older call counts only the software's slowdown, so the hardware's comes from its bit.
void Throttling::report_heat(Calls& calls, std::span<const Calls::Field> fields, Bits bits) {
  using namespace reason_bit;
  Reading& out = calls.out;
  if (report_fields(out, throttle::thermal, fields)) return;
  const Calls::Field software = read_violation(calls, PerfPolicy::thermal);
  if (!report_fields(out, throttle::thermal, {&software, 1}))
    return report_bits(out, throttle::thermal, bits, software_thermal | hardware_thermal);
  if (!bits) return;
  if ((*bits & hardware_thermal) != 0)
    hardware_heat_seconds_ += out.elapsed.value_or(Seconds{}).count();
  out.counter(throttled, {throttle::thermal},
              static_cast<std::uint64_t>(hardware_heat_seconds_ * 1e9),
              {.per_unit = 1e9, .epoch = epoch_, .part = 1});
}

}  // namespace gputally::nvml
