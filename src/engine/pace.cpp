#include "engine/pace.h"

#include <cstdint>
#include <utility>

namespace gputally {
namespace {

// SplitMix64's mixing function, as a fraction from 0 to 1.
double fraction_of(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  number = (number ^ number >> 30U) * 0xBF58476D1CE4E5B9;
  number = (number ^ number >> 27U) * 0x94D049BB133111EB;
  return static_cast<double>((number ^ number >> 31U) >> 11U) * 0x1p-53;
}

// Each slot of time has one moment. Of each `stride` slots, a power of two, only one counts. It is
// chosen half by half, so a longer stride's moments are among a shorter one's.
Instant moment_after(Instant time, Seconds slot_length, bool is_random, unsigned stride) {
  const auto step = std::chrono::duration_cast<Clock::duration>(slot_length);
  for (auto slot = time.time_since_epoch() / step; true; ++slot) {
    const auto number = static_cast<std::uint64_t>(slot);
    bool counts = true;
    for (unsigned half = 1; half < stride; half *= 2) {
      const bool takes_second = is_random && fraction_of(~(number / half / 2 * half)) < 0.5;
      counts = counts && (number / half % 2 == 1) == takes_second;
    }
    if (!counts) continue;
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
  return moment_after(time, of_two ? policy_.tick_interval : interval, policy_.is_adaptive,
                      of_two ? 2 : stride_);
}

bool Pace::is_near_tick(Instant now) const {
  return now >= after(next_tick_, -policy_.interval_of(lane_) / 2);
}

// The driver's ring of samples lasts for 14 s, which two ticks must not be apart.
void Pace::set_stride(unsigned stride, Instant now) {
  constexpr Seconds longest{4};
  while (stride > 1 && (stride * policy_.tick_interval > longest || !policy_.is_adaptive))
    stride /= 2;
  if (std::exchange(stride_, stride) > stride) next_tick_ = std::min(next_tick_, tick_after(now));
}

void Pace::pass_tick(Instant now) { next_tick_ = tick_after(std::max(now, next_tick_)); }

void Pace::keep_watch(Instant now) {
  if (!policy_.is_adaptive || policy_.tick_interval >= policy_.interval_of(lane_)) return;
  next_quick_tick_ = std::min(next_quick_tick_, moment_after(now, policy_.tick_interval, false, 1));
}

// A long --sample.interval asks for less work, so it slows these too.
void Pace::hurry(Instant earliest, Seconds interval) {
  const Seconds quick = interval * std::max(policy_.tick_interval.count(), 1.0);
  if (!policy_.is_adaptive || quick >= policy_.interval_of(lane_)) return;
  next_quick_tick_ = std::min(next_quick_tick_, moment_after(earliest, quick, true, 1));
}

}  // namespace gputally
