#include "collectors/drm/intel_busy.h"

#include <utility>

namespace gputally::drm {

double IntelBusy::advance_to(Instant now) {
  return Seconds(now - std::exchange(sampled_at_, now).value_or(now)).count();
}

// Reading the GPU wakes it for a moment.
void IntelBusy::add_awake(double awake_seconds, double span) {
  if (awake_seconds > 0.002 + 0.002 * span) busy_seconds_ += awake_seconds;
}

void IntelBusy::report(Reading& out) const {
  out.counter("gpu_busy_seconds_total", {}, static_cast<std::uint64_t>(busy_seconds_ * 1e6),
              {.per_unit = 1e6, .from_samples = true});
}

void IntelBusy::sample_awake(std::optional<double> awake_seconds, Reading& out) {
  const double span = advance_to(out.time);
  // A GPU that has never been seen to sleep may be unable to, and would read as always busy.
  has_slept_ = has_slept_ || (awake_seconds && *awake_seconds < span - 0.005);
  if (!has_slept_) return;
  add_awake(awake_seconds.value_or(0), span);
  report(out);
}

// While the events are closed, time awake stands in. A GPU that still does not sleep is taken to be
// as busy as the events last said.
void IntelBusy::sample_xe(IntelEngines& engines, std::optional<double> awake_seconds, bool retry,
                          Reading& out) {
  constexpr double sleepless_share = 0.97;
  constexpr double least_sleepless_seconds = 3;
  constexpr Seconds longest_opening{5};
  const auto open = [&] {
    is_permitted_ = engines.open(out, retry || !std::exchange(has_tried_, true));
    opened_at_ = out.time;
    engines.busiest_share();
  };
  if (!is_permitted_) {
    open();
    engines.release();
    if (!is_permitted_) return sample_awake(awake_seconds, out);
    advance_to(out.time);
  } else if (const double span = advance_to(out.time); engines.is_open()) {
    const double before = std::exchange(last_share_, engines.busiest_share().value_or(last_share_));
    busy_seconds_ += last_share_ * span;
    const bool may_sleep = last_share_ < sleepless_share &&
                           (last_share_ < before / 2 || out.time - opened_at_ >= longest_opening);
    if (may_sleep) engines.release();
  } else if (awake_seconds && *awake_seconds >= sleepless_share * span && span > 0.1) {
    busy_seconds_ += last_share_ * span;
    sleepless_seconds_ += span;
    if (sleepless_seconds_ >= least_sleepless_seconds) open();
  } else if (awake_seconds) {
    add_awake(*awake_seconds, span);
    if (span > 0.1) last_share_ = 1;
    if (span > 0.1) sleepless_seconds_ = 0;
  }
  report(out);
}

}  // namespace gputally::drm
