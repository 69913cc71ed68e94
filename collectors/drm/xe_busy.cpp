#include "collectors/drm/xe_busy.h"

#include <utility>

namespace gputally::drm {

// While the events are closed, time awake stands in. A GPU that still does not sleep is taken to be
// as busy as the events last said.
void XeBusy::sample(IntelEngines& engines, std::optional<double> awake_seconds, bool retry,
                    Reading& out) {
  constexpr double sleepless_share = 0.97;
  constexpr double least_sleepless_seconds = 3;
  constexpr Seconds longest_opening{5};
  const double span =
      Seconds(out.time - std::exchange(sampled_at_, out.time).value_or(out.time)).count();
  const auto open = [&] {
    is_permitted_ = engines.open(out, retry || !std::exchange(has_tried_, true));
    opened_at_ = out.time;
    engines.busiest_share();
  };
  if (!is_permitted_) {
    open();
    engines.release();
    if (!is_permitted_) return;
  } else if (engines.is_open()) {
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
    // Reading the GPU wakes it for a moment.
    if (*awake_seconds > 0.002 + 0.002 * span) busy_seconds_ += *awake_seconds;
    if (span > 0.1) last_share_ = 1;
    if (span > 0.1) sleepless_seconds_ = 0;
  }
  out.counter("gpu_busy_seconds_total", {}, static_cast<std::uint64_t>(busy_seconds_ * 1e6),
              {.per_unit = 1e6, .from_samples = true});
}

}  // namespace gputally::drm
