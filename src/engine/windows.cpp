#include "engine/windows.h"

#include <algorithm>
#include <utility>

namespace gputally {

std::optional<double> Integrator::advance(std::optional<double> level,
                                          std::optional<Seconds> elapsed) {
  const auto before = std::exchange(last_, level);
  if (!level) return std::nullopt;
  if (!before || !elapsed) return 0;
  return (*before + *level) / 2 * elapsed->count();
}

void Trail::add(Seconds span, double rise) {
  points_.push_back({points_.back().time + span, points_.back().value + rise});
  while (points_.size() > 2 && points_.back().time - points_[1].time >= length)
    points_.erase(points_.begin());
}

std::optional<double> Trail::rate(Seconds window, Seconds at_least) const {
  if (points_.size() < 2) return std::nullopt;
  const Point& last = points_.back();
  const auto first = std::find_if(points_.rbegin(), points_.rend() - 1, [&](const auto& point) {
    return last.time - point.time >= window;
  });
  const Seconds span = last.time - first->time;
  if (span < at_least) return std::nullopt;
  return (last.value - first->value) / span.count();
}

void Peak::add(Instant now, double value) {
  std::erase_if(falling_, [&](const TimedValue& sample) {
    return sample.value <= value || now - sample.time > window;
  });
  falling_.push_back({now, value});
}

std::optional<double> Peak::highest(Instant now) const {
  for (const auto& sample : falling_) {
    if (now - sample.time <= window) return sample.value;
  }
  return std::nullopt;
}

}  // namespace gputally
