#include "engine/activity.h"

#include <algorithm>
#include <utility>

namespace gputally {
namespace {

// Reading a counter and the clock is not one act, so a rate can pass 1 by a little.
std::optional<double> as_ratio(std::optional<double> rate) {
  if (!rate) return std::nullopt;
  return std::min(*rate, 1.0);
}

}  // namespace

Activity::Result Activity::advance(const Step& step, const Evidence& evidence,
                                   bool spot_utilization) {
  // A counter that can be read in sleep also has the work between two readings.
  if (step.state != State::awake && !evidence.has_counter) return while_away(step);

  seen_awake_ = true;
  // Sticky: sampling while the counter is unreadable would count twice when it catches up.
  if (evidence.has_counter) {
    method_ = Method::counter;
    from_samples_ = evidence.from_samples;
  }
  if (evidence.gauge && !method_) method_ = Method::sampled;

  auto result =
      method_ == Method::counter ? from_counter(evidence) : from_samples(step, evidence.gauge);
  was_resting_ = false;
  if (evidence.gauge) {
    // Samples arrive in whole periods, so their sum can overshoot over one tick.
    result.sample = from_samples_ ? evidence.gauge : std::max(result.sample, evidence.gauge);
    const bool average = spot_utilization && is_flickering(step.now, *evidence.gauge);
    const auto mean = average ? as_ratio(busy_.rate(Trail::length, resolution_)) : std::nullopt;
    result.utilization = mean ? mean : evidence.gauge;
  }
  return result;
}

Activity::Result Activity::from_counter(const Evidence& evidence) {
  if (!evidence.has_counter) return {};
  if (!evidence.rise) {
    busy_.restart();
    idle_in_advance_ = 0;
    // A counter that was closed for the rest needs one more tick, through which the gauge stands.
    if (!was_resting_) utilization_.reset();
    return {.busy_rise = 0, .idle_rise = 0, .utilization = utilization_};
  }
  const auto [busy, span] = *evidence.rise;
  const double idle = span.count() - busy - idle_in_advance_;
  idle_in_advance_ = std::max(-idle, 0.0);
  if (span > Seconds::zero()) busy_.add(span, busy);
  if (const auto rate = busy_.rate(Trail::length, resolution_)) utilization_ = as_ratio(rate);
  return {.busy_rise = busy,
          .idle_rise = std::max(idle, 0.0),
          .utilization = utilization_,
          .sample = as_ratio(busy_.rate(resolution_, resolution_))};
}

Activity::Result Activity::from_samples(const Step& step, std::optional<double> utilization) {
  const bool unbroken = samples_.last() && step.elapsed;
  const auto busy = samples_.advance(utilization, step.elapsed);
  if (!busy) return {};
  if (!unbroken) {
    busy_.restart();
    return {.busy_rise = 0, .idle_rise = 0};
  }
  busy_.add(*step.elapsed, *busy);
  return {.busy_rise = busy, .idle_rise = std::max(step.elapsed->count() - *busy, 0.0)};
}

Activity::Result Activity::while_away(const Step& step) {
  const bool suspended = step.state == State::suspended;
  was_resting_ = !suspended;
  if (method_ == Method::counter) {
    const double idle = step.elapsed.value_or(Seconds::zero()).count();
    idle_in_advance_ += idle;
    return {.busy_rise = 0, .idle_rise = idle};
  }
  auto result = from_samples(step, suspended ? std::optional(0.0) : samples_.last());
  // With no figure while awake, a busy total that stays at 0 would be false.
  if (seen_awake_ && !method_) result.busy_rise.reset();
  return result;
}

// Older AMD chips answer "is it busy this instant", so that a steady half load reads 0, 1, 1, 0.
bool Activity::is_flickering(Instant now, double utilization) {
  constexpr Seconds memory{15};
  constexpr std::size_t telling_swings = 4;
  if (utilization == 0 || utilization == 1) {
    if (std::exchange(last_extreme_, utilization) == 1 - utilization) swings_.push_back(now);
  }
  std::erase_if(swings_, [&](Instant swing) { return now - swing > memory; });
  return swings_.size() >= telling_swings;
}

}  // namespace gputally
