#include "engine/pace.h"

#include <cstdint>

namespace gputally {
namespace {

// SplitMix64's mixing function, as a fraction from 0 to 1.
double fraction_of(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  number = (number ^ number >> 30U) * 0xBF58476D1CE4E5B9;
  number = (number ^ number >> 27U) * 0x94D049BB133111EB;
  return static_cast<double>((number ^ number >> 31U) >> 11U) * 0x1p-53;
}

// Each slot of time has one moment. With `of_two`, only one slot of each pair counts.
Instant moment_after(Instant time, Seconds slot_length, bool is_random, bool of_two) {
  const auto step = std::chrono::duration_cast<Clock::duration>(slot_length);
  for (auto slot = time.time_since_epoch() / step; true; ++slot) {
    const auto number = static_cast<std::uint64_t>(slot);
    const bool takes_odd = is_random && fraction_of(~(number / 2)) < 0.5;
    if (of_two && (number % 2 == 1) != takes_odd) continue;
    const Instant moment =
        after(Instant(slot * step), is_random ? fraction_of(number) * slot_length : Seconds{0});
    if (moment > time) return moment;
  }
}

}  // namespace

Pace::Pace(const Policy& policy, Lane lane, Instant now)
    : policy_(policy), lane_(lane), next_tick_(tick_after(now)) {}

Instant Pace::tick_after(Instant time) const {
  const Seconds interval = policy_.interval_of(lane_);
  const bool of_two = interval == 2 * policy_.tick_interval;
  return moment_after(time, of_two ? policy_.tick_interval : interval, policy_.is_adaptive, of_two);
}

bool Pace::is_near_tick(Instant now) const {
  return now >= after(next_tick_, -policy_.interval_of(lane_) / 2);
}

void Pace::pass_tick(Instant now) { next_tick_ = tick_after(std::max(now, next_tick_)); }

// A long --sample.interval asks for less work, so it slows these too.
void Pace::hurry(Instant earliest, Seconds interval) {
  const Seconds quick = interval * std::max(policy_.tick_interval.count(), 1.0);
  if (!policy_.is_adaptive || quick >= policy_.interval_of(lane_)) return;
  next_quick_tick_ = std::min(next_quick_tick_, moment_after(earliest, quick, true, false));
}

}  // namespace gputally
