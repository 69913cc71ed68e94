#include "engine/energy.h"

namespace gputally {

Energy::Result Energy::advance(const Step& step, const Evidence& evidence) {
  // Sticky: sampling while the counter is unreadable would count twice when it catches up.
  if (evidence.has_counter) method_ = Method::counter;
  if (evidence.gauge && !method_) method_ = Method::sampled;

  if (method_ != Method::counter) {
    auto watts = step.state == State::resting ? samples_.last() : evidence.gauge;
    if (step.state == State::suspended && method_) watts = 0;
    return {.joules_rise = samples_.advance(watts, step.elapsed), .watts = evidence.gauge};
  }
  if (!evidence.has_counter) return {.watts = evidence.gauge};
  const auto derived = watts_from_counter(step, evidence);
  return {.joules_rise = evidence.rise.value_or(Rise{}).amount,
          .watts = evidence.gauge ? evidence.gauge : derived};
}

// A counter that stands still is between two batches or frozen. Only a new stamp makes it 0 W.
std::optional<double> Energy::watts_from_counter(const Step& step, const Evidence& evidence) {
  if (!evidence.rise || !step.elapsed) {
    joules_.restart();
    still_for_ = {};
  } else if (const auto [amount, span] = *evidence.rise;
             evidence.is_stamped ? span > Seconds{0} : amount > 0) {
    joules_.add(evidence.is_stamped ? span : still_for_ + span, amount);
    still_for_ = {};
  } else {
    still_for_ += evidence.is_stamped ? *step.elapsed : span;
    if (still_for_ > Trail::length) {
      joules_.restart();
      still_for_ = {};
    }
  }
  return joules_.rate(resolution_, resolution_);
}

}  // namespace gputally
