#include "engine/plausibility.h"

#include <algorithm>

namespace gputally {
namespace {

constexpr Metric power_gauge = "gpu_power_watts";

bool is_out_of_range(const Fact<double>& fact) { return !fact.key.metric->range.holds(fact.value); }

}  // namespace

// Bursts reach two or three times a limit, and an APU's figure includes its CPU.
bool Plausibility::could_draw(double watts) const {
  return power_gauge->range.holds(watts) && (limit_watts_ == 0 || watts <= 3 * limit_watts_ + 200);
}

std::size_t Plausibility::sift(Reading& reading) {
  constexpr Metric limit = "gpu_power_limit_watts";
  constexpr Metric temperature = "gpu_temperature_celsius";
  constexpr double warm_celsius = 25;
  const std::size_t out_of_range = std::erase_if(reading.gauges, is_out_of_range) +
                                   std::erase_if(reading.levels, is_out_of_range);
  bool is_warm = false;
  for (const auto& [key, value] : reading.gauges) {
    if (key.metric == limit) limit_watts_ = std::max(limit_watts_, value);
    is_warm = is_warm || (key.metric == temperature && value >= warm_celsius);
  }
  return out_of_range + std::erase_if(reading.gauges, [&](const Fact<double>& fact) {
           // A sensor that is not fitted reads exactly 0.
           if (fact.key.metric == temperature) return is_warm && fact.value == 0;
           return fact.key.metric == power_gauge && !could_draw(fact.value);
         });
}

}  // namespace gputally
