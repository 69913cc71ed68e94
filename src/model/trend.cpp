#include "model/trend.h"

#include <algorithm>

namespace gputally {

void Trend::add(const Point& point) {
  if (points.empty() || point.follows_gap ||
      point.time - points.back().time >= 0.95 * step) {  // ticks jitter
    points.push_back(point);
    while (point.time - points.front().time > length) points.erase(points.begin());
    return;
  }
  for (const auto value : {&Point::utilization, &Point::watts, &Point::memory_bytes})
    points.back().*value = std::max(points.back().*value, point.*value);
}

std::optional<BusyWindow::Use> Trend::rate_of(const Group& group, Instant now) const {
  constexpr Seconds stale{10};
  if (!latest_window || now - latest_window->end > stale) return std::nullopt;
  const Seconds span = latest_window->end - latest_window->start;
  if (span <= Seconds::zero()) return std::nullopt;
  const auto found = latest_window->uses.find(group);
  if (found == latest_window->uses.end()) return BusyWindow::Use{};
  return {{found->second.seconds / span.count(), found->second.joules / span.count()}};
}

}  // namespace gputally
