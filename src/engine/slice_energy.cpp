#include "engine/slice_energy.h"

#include <algorithm>
#include <utility>

namespace gputally {

std::map<std::string, double> SliceEnergy::divide(double joules, Power power, Instant now) {
  constexpr double most_idle_share = 0.2;  // of the limit, for a GPU that was never seen idle
  joules_ += joules;
  if (!divided_at_) divided_at_ = now;
  const double span = Seconds(now - *divided_at_).count();
  if (span < 1 || joules <= 0) return {};
  divided_at_ = now;
  const double all = std::exchange(joules_, 0);
  lowest_watts_ = std::min(lowest_watts_.value_or(all / span), all / span);
  const double guess = power.limit_watts ? most_idle_share * *power.limit_watts : *lowest_watts_;
  const double idle_watts = power.idle_watts.value_or(std::min(*lowest_watts_, guess));

  const bool has_sizes = std::all_of(slices.begin(), slices.end(),
                                     [](const auto& entry) { return entry.second.bytes > 0; });
  const auto size_of = [&](const Slice& slice) { return has_sizes ? slice.bytes : 1; };
  double size = 0;
  double work = 0;
  for (const auto& [partition, slice] : slices) {
    size += size_of(slice);
    work += size_of(slice) * slice.busy_seconds;
  }
  const double idle = work > 0 ? std::min(idle_watts * span, all) : all;
  std::map<std::string, double> shares;
  for (auto& [partition, slice] : slices) {
    const double its_work = size_of(slice) * std::exchange(slice.busy_seconds, 0);
    shares[partition] =
        idle * size_of(slice) / size + (work > 0 ? (all - idle) * its_work / work : 0);
  }
  return shares;
}

}  // namespace gputally
