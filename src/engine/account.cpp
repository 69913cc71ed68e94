#include "engine/account.h"

#include <algorithm>
#include <cmath>

#include "model/vocabulary.h"

namespace gputally {
namespace {

constexpr Metric busy_total = "gpu_busy_seconds_total";
constexpr Metric idle_total = "gpu_idle_seconds_total";
constexpr Metric energy_total = "gpu_energy_joules_total";
constexpr Metric engine_total = "gpu_engine_busy_seconds_total";
constexpr Metric slice_busy = "gpu_partition_busy_seconds_total";
constexpr Metric group_busy = "gpu_process_busy_seconds_total";
constexpr Metric group_energy = "gpu_process_estimated_energy_joules_total";
constexpr Metric unattributed_busy = "gpu_unattributed_busy_seconds_total";

// Of a GPU that is down, gpu_up says enough, unless a call did not come back.
void add_missing_info(bool is_down, DeviceView& view) {
  for (const Missing& missing : view.missing) {
    if (is_down && !missing.is_unanswered()) continue;
    view.samples.push_back(
        {series_key("gputally_missing_info", {missing.what, cause_name(missing.cause)}), 1});
  }
}

void sort_and_merge(std::vector<Sample>& samples) {
  std::sort(samples.begin(), samples.end(),
            [](const Sample& a, const Sample& b) { return a.key < b.key; });
  samples.erase(std::unique(samples.begin(), samples.end(),
                            [](const Sample& a, const Sample& b) { return a.key == b.key; }),
                samples.end());
}

}  // namespace

void Account::attach(const ProbeId& probe, std::string_view source, const Identity& identity) {
  Member& member = members_[probe];
  member.id = probe;
  member.source = source;
  member.listed = identity;
  member.detached_at.reset();
}

void Account::detach(const ProbeId& probe, Instant now) {
  post(probe, {.time = now, .state = State::lost});
  Member& member = members_.at(probe);
  member.detached_at = now;
  series_.release(member);
}

void Account::forget(const ProbeId& probe) {
  series_.forget(members_.at(probe));
  members_.erase(probe);
}

void Account::forget_old(Instant now) {
  std::erase_if(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    const bool is_old = member.detached_at && now - *member.detached_at >= series_memory;
    if (is_old) series_.forget(member);
    return is_old;
  });
  series_.forget_old(now);
}

const Account::Member* Account::leader(const std::set<ProbeId>& late) const {
  for (const auto& [id, member] : members_) {
    if (id.lane == Lane::main && !member.detached_at && (member.state || late.contains(id)))
      return &member;
  }
  return nullptr;
}

// Any probe can tell idle time while the GPU is suspended, so having given it makes no owner.
const Account::Member* Account::activity_owner() const {
  for (const auto& [id, member] : members_) {
    if (member.busy_method && !member.detached_at) return &member;
  }
  return leader();
}

void Account::post(const ProbeId& probe, Statement statement) {
  Member& member = members_.at(probe);
  const bool is_first = !std::exchange(member.state, statement.state);
  if (statement.complete || is_first) member.read_at = statement.time;
  if (statement.identity) member.learned = *statement.identity;
  if (statement.busy_method) member.busy_method = statement.busy_method;
  if (statement.energy_method) member.energy_method = statement.energy_method;

  series_.begin(statement.time);
  for (const auto& key : statement.ended) series_.erase(key);
  for (const auto& gauge : statement.gauges) series_.set(member, gauge);
  tenancy_.take_slices(statement);
  if (statement.slice_names) slice_names_ = std::move(*statement.slice_names);
  post_rises(member, statement);
  if (!gpu_.empty()) {
    vigil_.observe(statement, books_.has_busy_figure(), books_.has_unexplained_work());
    if (statement.clients) {
      clients_from_ = probe;
      tenancy_.attribute(*statement.clients);
      books_.add(std::move(*statement.clients));
    }
    post_settlement(books_.settle(statement.time), statement.time);
  }
  for (const auto& count : statement.counts) series_.follow_count(member, count);
  for (const auto& happening : statement.happenings) series_.add_happening(member, happening);
  // While the GPU is lost or suspended, gpu_up and gpu_suspended say why its totals stand still.
  if (statement.complete || statement.state == State::lost)
    series_.withdraw_the_rest(member, statement.state != State::awake);
  if (!gpu_.empty() && &member == leader()) post_trend(statement);
}

void Account::post_rises(Member& member, const Statement& statement) {
  Books::Entry entry{statement.time, statement.state};
  entry.is_busy_of_clients = statement.is_busy_of_clients;
  for (const auto& [key, amount] : statement.rises) {
    const Metric metric = key.metric;
    const bool is_activity = metric == busy_total || metric == idle_total;
    if (is_activity && &member != activity_owner()) continue;
    const double repaid = metric == idle_total ? std::min(amount, idle_in_advance_) : 0;
    idle_in_advance_ -= repaid;
    if (!series_.add(member, key, amount - repaid, is_activity)) continue;
    if (metric == energy_total) entry.joules = amount;
    if (metric == busy_total) entry.busy_seconds = amount;
    if (metric == slice_busy) tenancy_.add_slice_time(key.labels[0], amount);
    if (metric == engine_total && !statement.clients &&
        (key.labels[0] == engine::encode || key.labels[0] == engine::decode))
      entry.engine_seconds[std::string(key.labels[0])] = amount;
  }
  if (gpu_.empty()) return;
  if (&member == activity_owner()) entry.busy_method = member.busy_method;
  if (entry.joules) energy_from_ = member.id;
  if (energy_from_ == member.id) entry.energy_method = member.energy_method;
  entry.watts = series_.last_given("gpu_power_watts");
  entry.limit_watts = series_.last_given("gpu_power_limit_watts");
  books_.add(entry);
  tenancy_.add_use(entry.busy_seconds.value_or(0), entry.joules.value_or(0),
                   {books_.idle_watts(), entry.limit_watts}, statement.time);
  if (const auto watts = books_.idle_watts(); watts && entry.energy_method)
    series_.set(member, {{"gpu_idle_power_watts"}, std::round(*watts * 100) / 100});
}

// What is due to a group that has expired goes to nobody.
void Account::post_settlement(const Books::Settlement& settlement, Instant now) {
  if (settlement.missed.seconds > 0 && series_.credit({busy_total}, settlement.missed.seconds))
    idle_in_advance_ += settlement.missed.seconds;
  if (settlement.missed.joules > 0) series_.credit({energy_total}, settlement.missed.joules);
  tenancy_.add_use(settlement.missed.seconds, settlement.missed.joules, {books_.idle_watts()}, now);
  tenancy_.attribute(settlement.charges);
  for (const auto& [group, engine, seconds, joules, is_idle_power] : settlement.charges) {
    if (joules > 0 && !(group && series_.credit({group_energy, {{}, group}}, joules)))
      series_.credit({"gpu_unattributed_energy_joules_total"}, joules);
    if (seconds <= 0) continue;
    if (!group || !series_.credit(series_key(group_busy, {engine}, group), seconds)) {
      series_.credit({unattributed_busy}, seconds);
    } else {
      // Where an engine's total is the sum of its clients', it lacks this time too.
      series_.credit(series_key(engine_total, {engine}), seconds, clients_from_);
    }
  }
}

Trend Account::trend() const {
  Trend trend = trend_;
  trend.latest_window = books_.latest_use();
  return trend;
}

void Account::post_trend(const Statement& statement) {
  if (statement.state == State::lost) return;
  // Of memory's pools, the last in order is "vram" where there is one.
  const auto latest = [&](Metric metric) -> std::optional<float> {
    const auto value = series_.last_given(metric);
    if (!value) return std::nullopt;
    return static_cast<float>(*value);
  };
  trend_.add({statement.time, latest("gpu_utilization_ratio"), latest("gpu_power_watts"),
              latest("gpu_memory_used_bytes"), statement.follows_gap});
  if (!statement.complete) return;
  if (const auto watts = latest("gpu_power_limit_watts")) trend_.limit_watts = watts;
  if (const auto bytes = latest("gpu_memory_size_bytes")) trend_.size_bytes = bytes;
}

bool Account::is_gone() const {
  return std::all_of(members_.begin(), members_.end(),
                     [](const auto& entry) { return entry.second.detached_at.has_value(); });
}

// A GPU that is gone keeps the name that it had.
Identity Account::identity() const {
  Identity merged{.gpu = gpu_};
  for (const auto& [id, member] : members_) {
    if (member.detached_at && !is_gone()) continue;
    merged.fill_gaps_from(member.learned);
    merged.fill_gaps_from(member.listed);
  }
  return merged;
}

void Account::add_status(const Member* leading, Instant now, DeviceView& view) const {
  const auto add = [&](Metric metric, LabelValues labels, double value) {
    view.samples.push_back({series_key(metric, labels), value});
  };
  const auto add_method = [&](std::string_view quantity, Metric total,
                              std::optional<Method> Member::*method) {
    const auto* owner = static_cast<const Member*>(series_.owner_of(total));
    if (owner == nullptr || !(owner->*method)) return;
    add("gpu_accounting_info",
        {quantity, owner->source, owner->*method == Method::counter ? "counter" : "sampled"}, 1);
  };
  const Identity& is = view.identity;
  view.samples.reserve(8);
  add("gpu_info",
      {is.model, is.vendor, is.driver, is.driver_version, is.uuid, is.index,
       is.kind == Kind::npu ? "npu" : "gpu"},
      1);
  add("gpu_up", {}, view.status == GpuStatus::down ? 0 : 1);
  add_method("busy", busy_total, &Member::busy_method);
  add_method("energy", energy_total, &Member::energy_method);
  if (leading == nullptr || view.status == GpuStatus::down) return;
  add("gpu_suspended", {}, view.status == GpuStatus::asleep ? 1 : 0);
  const double age = std::max(Seconds(now - leading->read_at).count(), 0.0);
  add("gputally_reading_age_seconds", {}, std::round(age * 1e3) / 1e3);
}

bool Account::describe(Instant now, const std::set<ProbeId>& late, DeviceView& view) {
  bool has_lost_a_probe = false;
  for (auto& [id, member] : members_) {
    member.is_answering = member.state && member.state != State::lost && !late.contains(id);
    has_lost_a_probe = has_lost_a_probe || member.detached_at;
  }
  const Member* leading = leader(late);
  if (gpu_.empty()) {
    view.status = GpuStatus::up;
  } else if (leading == nullptr && !has_lost_a_probe) {
    return false;
  } else {
    if (leading != nullptr && leading->is_answering)
      view.status = leading->state == State::suspended ? GpuStatus::asleep : GpuStatus::up;
    view.identity = identity();
    add_status(leading, now, view);
    tenancy_.show(
        {series_.last_given(busy_total).has_value(), series_.last_given(energy_total).has_value()},
        now, view.samples);
  }
  const bool is_down = view.status == GpuStatus::down;
  add_missing_info(is_down, view);
  sort_and_merge(view.samples);
  series_.show(is_down, now, view.samples);
  return true;
}

}  // namespace gputally
