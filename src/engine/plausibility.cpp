#include "engine/plausibility.h"

#include <algorithm>

namespace gputally {
namespace {

constexpr Metric power_gauge = "gpu_power_watts";

bool is_out_of_range(const Fact<double>& fact) { return !fact.key.metric->range.holds(fact.value); }

// The words stay the same from one reading to the next, so that they are logged once.
void refuse_power(const char* why, Statement& out) {
  out.absences.push_back({Quantity::power, "power", Cause::garbled, why,
                          "update the driver and the device's firmware"});
}

bool has_impossible_voltage(const Reading& reading) {
  constexpr Metric voltage = "gpu_voltage_volts";
  return std::any_of(reading.gauges.begin(), reading.gauges.end(), [&](const auto& fact) {
    return fact.key.metric == voltage && is_out_of_range(fact);
  });
}

}  // namespace

// Bursts reach two or three times a limit, and an APU's figure includes its CPU.
bool Plausibility::could_draw(double watts) const {
  return power_gauge->range.holds(watts) && (limit_watts_ == 0 || watts <= 3 * limit_watts_ + 200);
}

bool Plausibility::admits_power(double watts, Statement& out) const {
  if (could_draw(watts)) return true;
  ++out.dropped;
  refuse_power("the driver reports more than this device can draw", out);
  return false;
}

void Plausibility::sift(Reading& reading, Statement& out) {
  constexpr Metric limit = "gpu_power_limit_watts";
  constexpr Metric peak = "gpu_power_peak_watts";
  constexpr Metric temperature = "gpu_temperature_celsius";
  constexpr double warm_celsius = 25;
  if (reading.sensors_fail_together && has_impossible_voltage(reading)) {
    out.dropped += std::exchange(reading.gauges, {}).size();
    refuse_power("the sensors report an impossible voltage, so none of them is believed", out);
  }
  const std::size_t out_of_range = std::erase_if(reading.gauges, is_out_of_range) +
                                   std::erase_if(reading.levels, is_out_of_range);
  out.dropped += out_of_range;
  bool is_warm = false;
  for (const auto& [key, value] : reading.gauges) {
    if (key.metric == limit) limit_watts_ = std::max(limit_watts_, value);
    is_warm = is_warm || (key.metric == temperature && value >= warm_celsius);
  }
  std::erase_if(reading.gauges, [&](const Fact<double>& fact) {
    const auto& [key, value] = fact;
    // A sensor that is not fitted reads exactly 0.
    const bool is_unfitted = key.metric == temperature && is_warm && value == 0;
    // A driver that mistakes the unit gives a thousandth of the truth.
    const bool is_too_low =
        key.metric == power_gauge &&
        (value < reading.least_watts || (value > 0 && value <= limit_watts_ / 1000));
    if (is_too_low) refuse_power("the driver reports less than this device draws when idle", out);
    const bool is_false = is_unfitted || is_too_low || (key.metric == peak && !could_draw(value));
    if (is_false) ++out.dropped;
    return is_false || (key.metric == power_gauge && !admits_power(value, out));
  });
}

}  // namespace gputally
