// Jobs, discovery and scrapes. source_faults.cpp has what is overdue, and failed helpers.

#include "engine/source_state.h"

#include <fmt/format.h>

namespace gputally {

SourceState::SourceState(SourceId id, std::string name, bool has_helper, const Policy& policy,
                         Accounts& accounts, Plan& plan)
    : id_(id),
      has_helper_(has_helper),
      accounts_(accounts),
      plan_(plan),
      shared_{std::move(name), policy},
      lineup_(has_helper),
      supervisor_(id, plan),
      fault_log_(shared_.source) {}

std::optional<Instant> SourceState::discovery_waiting_since(Instant now) const {
  const bool is_possible = !discovery_ && (supervisor_.reader() ? lineup_.is_free(Lane::background)
                                                                : supervisor_.may_start());
  return is_possible && discovery_due_ <= now ? std::optional(discovery_due_) : std::nullopt;
}

std::optional<Instant> SourceState::job_waiting_since(Instant now) const {
  if (const auto since = discovery_waiting_since(now)) return since;
  if (const auto due = supervisor_.trial_due(); due && *due <= now) return due;
  if (!supervisor_.is_running()) return std::nullopt;
  const auto turn = lineup_.next(now, !has_helper_ || !discovery_);
  return turn ? std::optional(turn->since) : std::nullopt;
}

Job SourceState::take_job(Instant now) {
  if (discovery_waiting_since(now)) {
    if (!supervisor_.reader()) supervisor_.start(now);
    discovery_ = {.skipped_steps = supervisor_.suspects().steps(), .step_begun_at = now};
    return {
        id_, *supervisor_.reader(), Lane::background, {DiscoverCall{discovery_->skipped_steps}}};
  }
  if (const auto due = supervisor_.trial_due(); due && *due <= now)
    return supervisor_.start_trial(now);
  const auto turn = lineup_.next(now, !has_helper_ || !discovery_).value();
  return {id_, supervisor_.reader().value(), turn.probe->id().lane, lineup_.issue(turn, now)};
}

void SourceState::apply(Event event, Instant now) {
  if (supervisor_.is_trial(event.reader)) {
    if (!supervisor_.follow_trial(event, now)) return;
    discovery_due_ = now;
    return update_lineup(now);
  }
  if (supervisor_.reader() != event.reader) return;

  if (auto* read = std::get_if<ProbeRead>(&event.what)) {
    take(std::move(*read), now);
  } else if (const auto* died = std::get_if<HelperDied>(&event.what)) {
    replace_helper(RestartCause::crash, "its helper " + died->how, died->was_idle, now);
  } else if (!discovery_) {
    return;
  } else if (auto* step = std::get_if<StepBegun>(&event.what)) {
    discovery_->step = std::move(step->name);
    discovery_->step_begun_at = now;
  } else if (auto* expected = std::get_if<DevicesExpected>(&event.what)) {
    discovery_->expected = std::move(expected->devices);
  } else if (auto* discovered = std::get_if<Discovered>(&event.what)) {
    take(std::move(*discovered), now);
  }
  if (event.helper_bytes && supervisor_.is_running() && supervisor_.weigh(*event.helper_bytes))
    replace_helper(RestartCause::growth, "its helper has grown by 128 MiB", true, now);
}

void SourceState::take(ProbeRead read, Instant now) {
  const auto found = probes_.find(read.probe);
  if (found == probes_.end() || !lineup_.finish(found->second, now)) return;
  ProbeState& probe = found->second;
  if (has_helper_ && !probe.is_overdue())
    shared_.served += now - probe.running_since().value_or(now);
  standing_still_since_.at(index_of(probe.id().lane)).reset();
  probe.finish(std::move(read));
  for (const Lane lane : {Lane::main, Lane::background}) {
    const auto of_its_gpu = probes_.find({id_, lane, probe.id().gpu});
    if (of_its_gpu != probes_.end()) of_its_gpu->second.reconsider(now);
  }
  if (!probe.is_attached()) probes_.erase(found);
}

void SourceState::take(Discovered discovered, Instant now) {
  auto [devices, fault, gauges, is_spent] = std::move(discovered.discovery);
  const bool was_running = supervisor_.is_running();
  discovery_due_ = after(now, shared_.policy.discovery_interval);
  has_concluded_ = true;
  is_recovering_ = false;
  set_fault(std::move(fault));
  if (!discovered.has_failed) {
    gauges_ = std::move(gauges);
    reconcile(std::move(devices), now);
  }
  // A suspect that was acquitted meanwhile is still to be found.
  if (discovery_->skipped_steps != supervisor_.suspects().steps()) discovery_due_ = now;
  discovery_.reset();
  supervisor_.suspects().forget_old(now);

  if (!is_spent) {
    supervisor_.set_running();
  } else if (was_running) {
    discovery_due_ = after(now, supervisor_.replace(RestartCause::driver, now));
    drop_calls();
  } else {
    supervisor_.retire();
    for (auto& [id, probe] : probes_) {
      if (fault_) probe.lose(*fault_, now, false);
    }
  }
  update_lineup(now);
}

void SourceState::attach(Device device, bool is_presumed, Instant now) {
  const ProbeId id{id_, device.lane, device.identity.gpu};
  ProbeState& probe = probes_.try_emplace(id, id, shared_, plan_, now).first->second;
  if (is_presumed && probe.is_attached()) return;
  if (probe.is_gpu() && !is_presumed && (!probe.is_attached() || probe.is_presumed())) {
    const std::string& model = device.identity.model;
    plan_.log.push_back({LogLevel::info, fmt::format("{} {}: found {}", shared_.source, id.gpu,
                                                     model.empty() ? "a GPU" : model)});
  }
  probe.attach(std::move(device), accounts_.try_emplace(id.gpu, id.gpu).first->second, is_presumed,
               now);
}

void SourceState::reconcile(std::vector<Device> devices, Instant now) {
  unsearched_.clear();
  for (const auto& step : discovery_->skipped_steps) {
    const Missing* why = supervisor_.suspects().find({step, Lane::main});
    unsearched_[step] = why == nullptr ? Missing{Quantity::all, step} : *why;
  }
  std::set<ProbeId> listed;
  for (Device& device : devices) {
    if (listed.insert({id_, device.lane, device.identity.gpu}).second)
      attach(std::move(device), false, now);
  }
  for (auto& [id, probe] : probes_) {
    const bool was_not_sought = unsearched_.contains(probe.device().step) && !probe.is_presumed();
    if (!probe.is_attached() || listed.contains(id) || was_not_sought) continue;
    if (probe.is_gpu() && !probe.is_presumed())
      plan_.log.push_back({LogLevel::warn, shared_.source + " " + id.gpu + ": the GPU is gone"});
    probe.detach(now);
  }
  std::erase_if(probes_, [](const auto& entry) {
    return !entry.second.is_attached() && !entry.second.is_in_call();
  });
}

// A device that is set aside in the main lane is not asked in the background either.
const Missing* SourceState::why_set_aside(const ProbeState& probe) const {
  const std::string& name = suspect_name(probe.device());
  for (const Lane lane : {Lane::main, probe.id().lane}) {
    if (const Missing* why = supervisor_.suspects().find({name, lane})) return why;
  }
  const auto step = unsearched_.find(probe.device().step);
  return step == unsearched_.end() ? nullptr : &step->second;
}

void SourceState::update_lineup(Instant now) {
  std::vector<ProbeState*> callable;
  for (auto& [id, probe] : probes_) {
    if (!probe.is_attached()) continue;
    const Missing* why = why_set_aside(probe);
    if (why == nullptr) {
      callable.push_back(&probe);
      continue;
    }
    // Its own reason replaces one that it shared with the whole source.
    Missing own = probe.missing_all(why->cause, why->detail);
    const auto& loss = probe.loss();
    if (!loss || !loss->is_unanswered() || loss->what != own.what)
      probe.lose(std::move(own), now, id.lane == Lane::main);
  }
  lineup_.set_probes(std::move(callable));
}

void SourceState::set_fault(std::optional<Missing> fault) {
  fault_ = std::move(fault);
  fault_log_.update(fault_ ? std::vector{*fault_} : std::vector<Missing>{}, plan_);
}

void SourceState::ask(Instant asked_at, std::string_view only_gpu) {
  for (ProbeState* probe : lineup_.probes()) {
    if (only_gpu.empty() || probe->id().gpu == only_gpu) probe->ask(asked_at);
  }
}

bool SourceState::is_answered(Instant asked_at, Instant now, std::string_view only_gpu) const {
  if (lineup_.is_stalled(Lane::main)) return true;
  const auto& probes = lineup_.probes();
  return std::all_of(probes.begin(), probes.end(), [&](const ProbeState* probe) {
    if (!only_gpu.empty() && probe->id().gpu != only_gpu) return true;
    // Only a background probe's first reading is waited for, and only for a moment.
    if (probe->id().lane == Lane::background)
      return probe->has_full_reading() || now - probe->created_at() >= shared_.policy.freshness;
    return probe->is_answered(asked_at) || probe->is_overdue() ||
           (probe->loss() && !supervisor_.is_running());
  });
}

void SourceState::find_late(Instant asked_at, Instant now, std::set<ProbeId>& late) const {
  for (const ProbeState* probe : lineup_.probes()) {
    const auto since = probe->running_since();
    if (probe->id().lane == Lane::main && since && *since <= asked_at + (now - asked_at) / 4 &&
        !probe->is_answered(asked_at))
      late.insert(probe->id());
  }
}

bool SourceState::is_primed() const {
  if (!has_concluded_ || is_recovering_) return false;
  if (!supervisor_.is_running()) return true;
  const Suspects& suspects = supervisor_.suspects();
  const auto& probes = lineup_.probes();
  return !suspects.is_in_doubt() && unsearched_.size() == suspects.steps().size() &&
         std::all_of(probes.begin(), probes.end(), [](const ProbeState* probe) {
           return probe->has_full_reading() || probe->is_overdue();
         });
}

std::size_t SourceState::gpus() const {
  return static_cast<std::size_t>(std::count_if(
      probes_.begin(), probes_.end(),
      [](const auto& entry) { return entry.second.is_attached() && entry.second.is_gpu(); }));
}

}  // namespace gputally
