// What is overdue, and what becomes of a source's probes when its helper fails.

#include "engine/source_state.h"

namespace gputally {
namespace {

// A probe keeps its last values while it waits in line. If the line stands still for this long past
// a call's deadline, which is enough to replace a helper, the probe is lost too.
constexpr Seconds standstill_patience{8};

}  // namespace

void SourceState::watch(Instant now) {
  bool is_hung = false;
  for (auto& [id, probe] : probes_) is_hung = probe.watch(now) || is_hung;
  if (is_hung && has_helper_)
    replace_helper(RestartCause::hang, "the driver does not answer", false, now);
  watch_discovery(now);
  watch_the_waiting(now);
  supervisor_.watch_trial(now);
  if (const auto due = supervisor_.trial_due()) plan_.has_come(*due, now);
}

void SourceState::watch_discovery(Instant now) {
  const auto fault = [&](std::string detail) {
    return Missing{Quantity::all, "the devices of " + shared_.source, Cause::overdue,
                   std::move(detail)};
  };
  if (!discovery_) {
    if (!plan_.has_come(discovery_due_, now) || supervisor_.reader() || supervisor_.may_start())
      return;
    auto stuck = fault("its helpers are stuck in the kernel, and cannot be killed");
    stuck.cure = "reset the GPUs, or reboot";
    if (fault_ != stuck) give_up_on_all(stuck, now);
    return;
  }
  const Instant since = discovery_->step_begun_at;
  if (!plan_.has_come(after(since, slow_deadline), now)) return;
  const bool is_in_step = has_helper_ && !discovery_->step.empty();
  if (!std::exchange(discovery_->is_overdue, true)) {
    ++shared_.totals.failures;
    if (!is_in_step) give_up_on_all(fault("the search does not return"), now);
  }
  if (!has_helper_) return;
  if (!is_in_step) {
    if (!plan_.has_come(after(since, supervisor_.start_patience()), now)) return;
    supervisor_.double_start_patience();
  }
  replace_helper(RestartCause::hang, "the driver does not answer", false, now);
}

void SourceState::watch_the_waiting(Instant now) {
  std::array<bool, 2> has_waiting{};
  for (ProbeState* probe : lineup_.probes()) {
    if (probe->running_since()) continue;
    const Instant due = probe->full_wanted_since() ? now : probe->tick_due();
    if (!plan_.has_come(due, now) || probe->loss()) continue;
    const Lane lane = probe->id().lane;
    has_waiting.at(index_of(lane)) = true;
    auto& since = standing_still_since_.at(index_of(lane));
    if (!since) since = now;
    if (plan_.has_come(after(*since, deadline_of(lane) + standstill_patience), now))
      probe->fail(Cause::overdue, "the driver has stopped answering", now);
  }
  for (std::size_t lane = 0; lane < has_waiting.size(); ++lane) {
    if (!has_waiting.at(lane)) standing_still_since_.at(lane).reset();
  }
}

// Probes that are being read go on: only the search has failed.
void SourceState::give_up_on_all(const Missing& fault, Instant now) {
  has_concluded_ = true;
  set_fault(fault);
  if (supervisor_.is_running()) return;
  if (discovery_) {
    for (Device& device : std::exchange(discovery_->expected, {}))
      attach(std::move(device), true, now);
  }
  for (auto& [id, probe] : probes_) probe.lose(fault, now, false);
}

// For a hang, a call that has only just begun shows that its own lane is moving.
bool SourceState::accuse(Cause cause, const std::string& detail, Instant now) {
  const Seconds shortest = cause == Cause::overdue ? read_deadline / 2 : Seconds{0};
  bool is_anyone = false;
  for (auto& [id, probe] : probes_) {
    const auto since = probe.running_since();
    if (!since || now - *since < shortest) continue;
    probe.fail(cause, detail, now);
    supervisor_.suspects().accuse({suspect_name(probe.device()), id.lane},
                                  probe.missing_all(cause, detail), now);
    is_anyone = true;
  }
  if (!discovery_ || discovery_->step.empty() || now - discovery_->step_begun_at < shortest)
    return is_anyone;
  if (!discovery_->is_overdue) ++shared_.totals.failures;
  const Missing why{Quantity::all, discovery_->step, cause, detail};
  plan_.log.push_back({LogLevel::warn, shared_.source + ": " + why.sentence()});
  supervisor_.suspects().accuse({discovery_->step, Lane::main}, why, now);
  return true;
}

void SourceState::replace_helper(RestartCause cause, const std::string& detail, bool was_idle,
                                 Instant now) {
  const Cause call_cause = cause == RestartCause::hang ? Cause::overdue : Cause::crashed;
  const bool is_explained = !was_idle && accuse(call_cause, detail, now);
  if (supervisor_.is_running() || is_explained) {
    plan_.log.push_back(
        {LogLevel::warn, shared_.source + ": " + detail + "; starting a new helper"});
  }
  // One hung device after another can keep a search from ending for minutes.
  const bool is_second_hang =
      cause == RestartCause::hang && discovery_ && !discovery_->skipped_steps.empty();
  if (!supervisor_.is_running() && (!is_explained || is_second_hang))
    give_up_on_all({Quantity::all, "the devices of " + shared_.source, call_cause, detail}, now);
  is_recovering_ = is_explained || supervisor_.is_running();
  const Seconds back_off = supervisor_.replace(cause, now);
  // With the device at fault set aside, the next helper will get further.
  discovery_due_ = after(now, is_explained ? std::min(back_off, Seconds{0.5}) : back_off);
  discovery_.reset();
  drop_calls();
  update_lineup(now);
}

void SourceState::drop_calls() {
  lineup_.clear();
  for (auto& [id, probe] : probes_) probe.lose_reader();
  std::erase_if(probes_, [](const auto& entry) { return !entry.second.is_attached(); });
}

}  // namespace gputally
