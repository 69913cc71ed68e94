#include "model/slow_facts.h"

#include <algorithm>

namespace gputally {
namespace {

template <class Item>
std::vector<Item> items_from(std::size_t first, const std::vector<Item>& items) {
  return {items.begin() + static_cast<std::ptrdiff_t>(first), items.end()};
}

}  // namespace

void SlowFacts::give(Reading& out, const std::function<void()>& read) {
  // After a gap or a loss, the device may have been reset.
  if (read_at_ && out.elapsed && out.time - *read_at_ < period_) {
    out.gauges.insert(out.gauges.end(), gauges_.begin(), gauges_.end());
    out.counts.insert(out.counts.end(), counts_.begin(), counts_.end());
    out.absences.insert(out.absences.end(), absences_.begin(), absences_.end());
    return;
  }
  const std::size_t gauges = out.gauges.size();
  const std::size_t counts = out.counts.size();
  const std::size_t absences = out.absences.size();
  read();
  gauges_ = items_from(gauges, out.gauges);
  counts_ = items_from(counts, out.counts);
  absences_ = items_from(absences, out.absences);
  const bool has_failed = std::any_of(absences_.begin(), absences_.end(), [](const Missing& why) {
    return why.cause == Cause::failed;
  });
  read_at_ = out.lost || has_failed ? std::nullopt : std::optional(out.time);
}

}  // namespace gputally
