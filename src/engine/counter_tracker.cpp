#include "engine/counter_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gputally {
namespace {

// Drivers publish some counters in batches, so a rise may cover more time than has passed.
constexpr Seconds batching{2};
// A counter and its reference are not read at quite the same moment.
constexpr double share_tolerance = 1.05;

std::uint64_t counts_between(std::uint64_t before, std::uint64_t now, const CounterRule& rule) {
  if (now >= before) return now - before;
  switch (rule.drop) {
    case Drop::wrap: return (now - before) & (~std::uint64_t{0} >> (64 - rule.bits));
    case Drop::reset: return now;
    case Drop::dip: break;
  }
  return 0;
}

double full_turn(const CounterRule& rule) { return std::ldexp(1.0, static_cast<int>(rule.bits)); }

CounterTracker::Outcome plain_rise(double counts, Seconds span, const CounterRule& rule,
                                   double max_per_second) {
  const double amount = counts / rule.per_unit;
  const bool may_have_lapped =
      rule.drop == Drop::wrap && max_per_second * span.count() * rule.per_unit >= full_turn(rule);
  if (may_have_lapped) return {};
  if (amount > max_per_second * (span + batching).count()) return {.impossible = true};
  return {.rise = Rise{amount, span}};
}

CounterTracker::Outcome shared_rise(double counts, double reference_counts, Seconds span,
                                    const CounterRule& rule, double max_per_second) {
  const double share = counts / reference_counts;
  const bool was_reset = reference_counts > full_turn(rule) / 2;
  if (was_reset || share > max_per_second * share_tolerance) return {.impossible = true};
  return {.rise = Rise{std::min(share, max_per_second) * span.count(), span}};
}

CounterTracker::Outcome timed_rise(double counts, double reference_counts, Seconds span,
                                   const CounterRule& rule, double max_per_second) {
  const Rise rise{counts / rule.per_unit, Seconds{reference_counts / rule.reference_per_second}};
  if (rise.span > span + 2 * batching) return {};  // its clock ran while the system slept
  if (rise.amount > max_per_second * share_tolerance * rise.span.count())
    return {.impossible = true};
  return {.rise = rise};
}

}  // namespace

CounterTracker::Outcome CounterTracker::advance(const RawCounter& next, Instant now,
                                                double max_per_second) {
  const CounterRule& rule = next.rule;
  const bool comparable = baseline_ && baseline_->rule.epoch == rule.epoch &&
                          baseline_->rule.reference.has_value() == rule.reference.has_value();
  if (comparable && rule.reference && baseline_->rule.reference == rule.reference) {
    return {.rise = Rise{}};  // the device has not published a new sample yet
  }

  const auto before = std::exchange(baseline_, next);
  const Seconds span = now - std::exchange(baseline_time_, now);
  if (!comparable) return {};
  if (rule.reference && rule.drop != Drop::wrap && rule.reference < before->rule.reference) {
    return {};
  }
  if (rule.drop == Drop::dip) baseline_->raw = std::max(next.raw, before->raw);

  const auto counts = static_cast<double>(counts_between(before->raw, next.raw, rule));
  if (!rule.reference) return plain_rise(counts, span, rule, max_per_second);
  const auto reference_counts =
      static_cast<double>(counts_between(*before->rule.reference, *rule.reference, rule));
  return (rule.reference_per_second > 0 ? timed_rise : shared_rise)(counts, reference_counts, span,
                                                                    rule, max_per_second);
}

}  // namespace gputally
