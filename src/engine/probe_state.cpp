#include "engine/probe_state.h"

#include <utility>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

// Quick ticks go on for this long after the last change, so that a recurring burst is seen whole.
constexpr Seconds change_memory{30};

Meter make_meter(const Policy& policy, Lane lane) {
  return {policy.interval_of(lane), policy.max_groups};
}

}  // namespace

ProbeState::ProbeState(ProbeId id, Shared& shared, Plan& plan, Instant now)
    : id_(std::move(id)),
      shared_(shared),
      plan_(plan),
      created_at_(now),
      pace_(shared.policy, id_.lane, now),
      served_at_last_reading_(shared.served),
      meter_(make_meter(shared.policy, id_.lane)),
      loss_log_(std::string(trim(shared.source + " " + id_.gpu))),
      absence_log_(loss_log_) {}

void ProbeState::attach(Device device, Account& account, bool is_presumed, Instant now) {
  if (!is_attached() || device.instance != device_.instance) full_wanted_since_ = now;
  device_ = std::move(device);
  account_ = &account;
  is_presumed_ = is_presumed;
  account.attach(id_, shared_.source, device_.identity);
}

void ProbeState::detach(Instant now) {
  if (is_presumed_) {
    account_->forget(id_);
  } else {
    account_->detach(id_, now);
  }
  account_ = nullptr;
  instance_.reset();
}

ReadCall ProbeState::issue(Depth depth, Instant now) {
  if (std::exchange(wants_release_, false)) {
    call_ = {.is_release = true};
    return {.probe = id_, .is_release = true};
  }
  const bool is_tick = instance_ ? pace_.is_near_tick(now) : pace_.has_tick_come(now);
  if (id_.lane == Lane::background)
    depth = is_tick || full_wanted_since_ ? Depth::full : Depth::tick;
  // While nothing stirs, busy time and power are all that most ticks need.
  const bool is_quiet = is_gpu() && has_brief_gauges_ && shared_.policy.is_adaptive &&
                        account_->vigil().attention(now) == Attention::quiet;
  const bool may_glance =
      !is_tick || (is_quiet && now - sampled_at_ < 4 * shared_.policy.tick_interval);
  if (depth == Depth::tick && may_glance) depth = Depth::glance;
  if (depth != Depth::glance) sampled_at_ = now;
  if (depth == Depth::full) full_wanted_since_.reset();
  call_ = {.depth = depth, .is_tick = is_tick};
  pace_.calm_down();
  ReadCall call{.probe = id_,
                .depth = depth,
                .previous = meter_.previous(),
                .longest_step = meter_.longest_step() + waited() + slack_,
                .attention = account_->vigil().attention(now)};
  gate_.adjust(call, is_tick, now);
  return call;
}

void ProbeState::begin(Instant now) {
  if (call_) call_->begun_at = now;
}

void ProbeState::reconsider(Instant now) {
  if (!is_attached() || loss_ || call_) return;
  const Vigil& vigil = account_->vigil();
  if (gate_.hear_of_work(vigil.worked_since(), now)) pace_.read_at_once(now);
  std::optional<Seconds> interval;
  if (id_.lane == Lane::main && now < changing_until_) interval = quickest_tick;
  if (id_.lane == Lane::background && sees_clients_) interval = vigil.client_interval(now);
  if (shared_.policy.is_urgent && (sees_clients_ || (is_gpu() && !vigil.is_dear())))
    interval = vigil.is_dear() ? 2 * quickest_tick : quickest_tick;
  if (id_.lane == Lane::main) pace_.set_stride(vigil.tick_stride(now), now);
  slack_ = std::max(slack_, pace_.slack());
  if (id_.lane == Lane::background && sees_clients_ && vigil.needs_watch()) pace_.keep_watch(now);
  // A slow reading is taken less often, so that it costs at most a fiftieth of a core.
  if (interval && !gate_.is_resting(now))
    pace_.hurry(after(read_at_, 50 * glance_cost_), *interval);
}

void ProbeState::finish(ProbeRead read) {
  if (!call_) return;
  const PendingCall call = *std::exchange(call_, std::nullopt);
  if (call.is_release || !is_attached()) return;
  const Instant now = read.finished;
  const Seconds took = now - read.reading.time;
  if (call.is_tick) pace_.pass_tick(now);
  if (call.depth == Depth::full) last_full_ = now;
  cost_ = took;
  read_at_ = now;
  if (read.depth == Depth::glance) glance_cost_ = took;
  ++shared_.totals.reads;
  shared_.totals.read_time += took;
  if (std::exchange(instance_, read.instance) != read.instance) {
    meter_ = make_meter(shared_.policy, id_.lane);
    gate_ = {};
  }

  const bool was_slow = took > deadline_of(id_.lane);
  if (!was_slow && read.state != State::lost) return take(std::move(read), call);
  if (!call.hung_at) ++shared_.totals.failures;
  auto why = was_slow
                 ? missing_all(Cause::overdue, fmt::format("a read took {:.1f} s", took.count()))
                 : missing_all(Cause::failed, read.reading.lost.value_or(""));
  // A GPU's background probe mostly fails with its main one, which has said so already.
  const bool is_logged = was_slow || id_.lane == Lane::main || id_.gpu.empty();
  take_loss(std::move(why), std::move(read.reading), now, is_logged);
}

void ProbeState::take(ProbeRead read, const PendingCall& call) {
  const bool is_full = read.depth == Depth::full;
  const bool is_complete = is_full || read.state == State::suspended;
  if (std::exchange(loss_, std::nullopt)) loss_log_.update({}, plan_);
  is_settled_ = read.reading.is_settled && (is_settled_ || is_full);
  if (is_full) sees_clients_ = read.reading.clients.has_value();
  has_brief_gauges_ = read.reading.has_brief_gauges && !read.autosuspend_delay;
  if (is_complete) absences_ = std::move(read.reading.absences);
  Statement statement = meter_.measure(std::move(read.reading), read.state, read.finished,
                                       {waited() + slack_, shared_.scrape_interval,
                                        account_->has_busy_figure(), read.depth == Depth::glance});
  if (is_full) {
    absences_.insert(absences_.end(), statement.absences.begin(), statement.absences.end());
    absence_log_.update(absences_, plan_);
  }
  if (statement.is_changing) changing_until_ = after(read.finished, change_memory);
  if (read.state == State::suspended) changing_until_ = {};
  served_at_last_reading_ = shared_.served;
  slack_ = pace_.slack();
  statement.complete = is_complete;
  shared_.totals.dropped += static_cast<double>(statement.dropped);
  wants_release_ = gate_.observe(read, statement.load, call.is_tick);
  account_->post(id_, std::move(statement));
}

void ProbeState::take_loss(Missing why, Reading reading, Instant now, bool is_logged) {
  if (is_logged) loss_log_.update({why}, plan_);
  loss_ = std::move(why);
  absences_.clear();
  is_settled_ = false;
  gate_ = {};
  served_at_last_reading_ = shared_.served;
  Statement statement = meter_.measure(std::move(reading), State::lost, now);
  shared_.totals.dropped += static_cast<double>(statement.dropped);
  account_->post(id_, std::move(statement));
}

void ProbeState::lose(Missing why, Instant now, bool is_logged) {
  if (is_attached()) take_loss(std::move(why), {}, now, is_logged);
}

void ProbeState::fail(Cause cause, std::string detail, Instant now) {
  if (!is_overdue()) ++shared_.totals.failures;
  lose(missing_all(cause, std::move(detail)), now);
}

void ProbeState::lose_reader() {
  if (call_ && call_->depth == Depth::full) full_wanted_since_ = pace_.due();
  call_.reset();
  cost_.reset();
  wants_release_ = false;
}

bool ProbeState::watch(Instant now) {
  if (!call_ || !call_->begun_at) return false;
  if (!call_->hung_at) {
    if (!plan_.has_come(after(*call_->begun_at, deadline_of(id_.lane)), now)) return false;
    fail(Cause::overdue, "the driver does not answer", now);
    // From now and not from its start, in case it was this process that stood still.
    call_->hung_at = after(now, hang_grace);
  }
  return plan_.has_come(*call_->hung_at, now);
}

Missing ProbeState::missing_all(Cause cause, std::string detail) const {
  std::string what = device_.subject;
  if (what.empty()) what = (is_gpu() ? "the GPU through " : "some values of ") + shared_.source;
  return {Quantity::all, std::move(what), cause, std::move(detail)};
}

bool ProbeState::has_reading_for(Instant asked_at) const {
  return is_settled_ || (last_full_ && asked_at - *last_full_ < shared_.policy.freshness);
}

void ProbeState::ask(Instant asked_at) {
  if (id_.lane == Lane::main && is_answered(asked_at) && !has_reading_for(asked_at))
    full_wanted_since_ = asked_at;
}

bool ProbeState::is_answered(Instant asked_at) const {
  const bool is_awaited = full_wanted_since_ || (call_ && call_->depth == Depth::full);
  return !is_awaited || has_reading_for(asked_at);
}

}  // namespace gputally
