#include "engine/energy_split.h"

#include <algorithm>

namespace gputally {
namespace {

// Energy waits for the next window of clients, which a rest can delay.
constexpr Seconds energy_patience{15};
// A window waits for the next sample of energy, which the longest interval can delay.
constexpr Seconds window_patience{75};

}  // namespace

void EnergySplit::Timeline::add(Instant now, double amount) {
  if (amount > 0) stretches_.push_back({known_until_.value_or(now), now, amount});
  known_until_ = now;
}

double EnergySplit::Timeline::take_until(Instant end) {
  double taken = 0;
  auto next = stretches_.begin();
  for (; next != stretches_.end() && next->end <= end; ++next) taken += next->amount;
  if (next != stretches_.end() && next->start < end) {
    const double part =
        next->amount * (Seconds(end - next->start) / Seconds(next->end - next->start));
    taken += part;
    *next = {end, next->end, std::max(next->amount - part, 0.0)};
  }
  stretches_.erase(stretches_.begin(), next);
  return taken;
}

std::vector<std::pair<Group, double>> EnergySplit::settle(Instant now) {
  std::vector<std::pair<Group, double>> portions;
  double rest = 0;
  auto window = windows_.begin();
  for (; window != windows_.end(); ++window) {
    if (!joules_.reaches(window->end) && now - window->end < window_patience) break;
    rest += joules_.take_until(window->start);
    busy_.take_until(window->start);
    const double joules = joules_.take_until(window->end);

    // The device may have been busy for processes that we cannot see.
    double seen = 0;
    for (const auto& [group, seconds] : window->seconds) seen += seconds;
    const double whole = std::max(seen, busy_.take_until(window->end));
    for (const auto& [group, seconds] : window->seconds)
      portions.emplace_back(group, joules * seconds / whole);
    rest += seen > 0 ? joules * (1 - seen / whole) : joules;
  }
  windows_.erase(windows_.begin(), window);

  if (windows_.empty()) {
    const Instant too_old = after(now, -energy_patience);
    rest += joules_.take_until(too_old);
    busy_.take_until(too_old);
  }
  if (rest > 0) portions.emplace_back(Group(), rest);
  return portions;
}

}  // namespace gputally
