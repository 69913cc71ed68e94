#include "engine/supervisor.h"

namespace gputally {
namespace {

constexpr double most_growth_bytes = 128 << 20;
// A helper that has lasted this long starts the back-off afresh.
constexpr Seconds proven_after{60};

// With this many that cannot be killed, no more start. Trials stop sooner, which leaves room for
// the helper of the healthy devices.
constexpr std::size_t unkillable_before_no_retrial = 2;
constexpr std::size_t unkillable_before_no_trial = 4;
constexpr std::size_t unkillable_before_no_helper = 6;

}  // namespace

bool Supervisor::may_start() const { return unkillable_ < unkillable_before_no_helper; }

ReaderId Supervisor::start(Instant now) {
  started_at_ = now;
  return reader_.emplace(++last_reader_);
}

void Supervisor::retire() {
  if (reader_) plan_.readers_to_end.emplace_back(source_, *reader_);
  reader_.reset();
  is_running_ = false;
  first_bytes_ = bytes_ = std::nullopt;
}

// A helper that worked has devices waiting for the next, so that one comes sooner.
Seconds Supervisor::replace(RestartCause cause, Instant now) {
  constexpr Seconds shortest{0.1};
  const Seconds longest{is_running_ ? 2 : 10};
  if (is_running_ && now - started_at_ > proven_after) back_off_ = {};
  back_off_ = std::clamp(2 * back_off_, shortest, longest);
  count(cause);
  retire();
  return back_off_;
}

// Loading the library is no growth, so the first weight is taken after the first discovery.
bool Supervisor::weigh(double bytes) {
  bytes_ = bytes;
  if (!first_bytes_) first_bytes_ = bytes;
  return bytes - *first_bytes_ >= most_growth_bytes;
}

void Supervisor::double_start_patience() {
  start_patience_ = std::min(2 * start_patience_, Seconds{120});
}

std::optional<std::pair<Suspects::Key, Instant>> Supervisor::next_trial() const {
  if (trial_ || !is_running_ || unkillable_ >= unkillable_before_no_trial) return std::nullopt;
  return suspects_.next_trial(unkillable_ >= unkillable_before_no_retrial);
}

std::optional<Instant> Supervisor::trial_due() const {
  const auto next = next_trial();
  return next ? std::optional(next->second) : std::nullopt;
}

Job Supervisor::start_trial(Instant now) {
  const Suspects::Key suspect = next_trial().value().first;
  trial_ = {++last_reader_, suspect, after(now, start_patience_)};
  const auto& [name, lane] = suspect;
  return {source_, trial_->reader, Lane::main, {TrialCall{name, lane, deadline_of(lane)}}};
}

bool Supervisor::follow_trial(const Event& event, Instant now) {
  if (std::holds_alternative<StepBegun>(event.what)) trial_->deadline = after(now, slow_deadline);
  if (std::holds_alternative<HelperDied>(event.what)) {
    count(RestartCause::crash);
    end_trial(false, now);
  }
  const auto* ended = std::get_if<TrialEnded>(&event.what);
  if (ended != nullptr) end_trial(ended->passed, now);
  return ended != nullptr && ended->passed;
}

void Supervisor::watch_trial(Instant now) {
  if (!trial_ || !plan_.has_come(trial_->deadline, now)) return;
  count(RestartCause::hang);
  end_trial(false, now);
}

void Supervisor::end_trial(bool passed, Instant now) {
  plan_.readers_to_end.emplace_back(source_, trial_->reader);
  if (passed) {
    suspects_.acquit(trial_->suspect, now);
  } else {
    suspects_.retry_later(trial_->suspect, now);
  }
  trial_.reset();
}

}  // namespace gputally
