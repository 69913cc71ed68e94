#include "engine/chart.h"

namespace gputally {

Chart::Rise Chart::rise(std::string_view name, std::optional<double> total, Seconds window,
                        Instant now) {
  constexpr double points_per_window = 10;
  if (!total) return {};
  auto& points = totals[name];
  while (!points.empty() && now - points.front().first > window) points.pop_front();
  if (points.empty() || now - points.back().first >= window / points_per_window)
    points.emplace_back(now, *total);
  return {*total - points.front().second, Seconds(now - points.front().first).count()};
}

}  // namespace gputally
