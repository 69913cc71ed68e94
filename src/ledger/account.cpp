#include "ledger/account.h"

#include <cmath>

#include "ledger/workloads.h"

namespace gputally {
namespace {

bool is_peak(Metric metric) {
  constexpr Metric utilization = "gpu_utilization_peak_ratio";
  constexpr Metric power = "gpu_power_peak_watts";
  constexpr Metric memory = "gpu_memory_peak_bytes";
  return metric == utilization || metric == power || metric == memory;
}

constexpr Metric busy_total = "gpu_busy_seconds_total";
constexpr Metric idle_total = "gpu_idle_seconds_total";
constexpr Metric energy_total = "gpu_energy_joules_total";
constexpr Metric attributed_total = "gpu_process_estimated_energy_joules_total";
constexpr Metric unattributed_total = "gpu_unattributed_energy_joules_total";

}  // namespace

Account::Account(std::string_view gpu) : gpu_(gpu) { append_label(gpu_label_, "gpu", gpu); }

void Account::attach(Rank rank, std::string_view source, const Identity& identity) {
  Feed& feed = feeds_[rank];
  feed.source = source;
  feed.identity = identity;
  info_key_.reset();
  feed.detached_at.reset();
}

void Account::detach(Rank rank, Instant now) {
  const auto feed = feeds_.find(rank);
  if (feed == feeds_.end() || feed->second.detached_at) return;
  post(rank, {.time = now, .state = State::lost});
  feed->second.detached_at = now;
}

Account::Series* Account::claim(Rank rank, const SeriesKey& key, Instant now) {
  ever_given_.set(key.metric.index());
  feeds_.at(rank).ever_given.set(key.metric.index());
  Series& series = families_[key.metric.index()][key.labels];
  if (rank > series.owner) return nullptr;
  series.owner = rank;
  series.given = true;
  series.given_at = now;
  return &series;
}

void Account::post(Rank rank, const Statement& statement) {
  const auto found = feeds_.find(rank);
  if (found == feeds_.end() || found->second.detached_at) return;
  Feed& feed = found->second;
  const Instant now = statement.time;
  feed.state = statement.state;
  if (statement.state != State::resting) feed.read_at = now;
  if (statement.identity) {
    feed.learned = *statement.identity;
    info_key_.reset();
  }
  if (statement.busy_method) feed.busy_method = statement.busy_method;
  if (statement.energy_method) feed.energy_method = statement.energy_method;

  for (const auto& [key, value] : statement.gauges) {
    Series* series = claim(rank, key, now);
    if (series == nullptr) continue;
    series->value = value;
    if (is_peak(key.metric)) series->peak.add(now, value);
  }
  post_rises(rank, statement);
  if (statement.busy_window) energy_split_.add_window(*statement.busy_window);
  post_split_energy(now);
  for (const auto& key : statement.ended) families_[key.metric.index()].erase(key.labels);
  for (const auto& count : statement.counts) post_count(rank, count, now);
  if (statement.complete || statement.state == State::lost) withdraw_unnamed(rank, statement);
  if (statement.busy_window) trend_.latest_window = statement.busy_window;
  if (!gpu_.empty() && found == feeds_.begin()) post_trend(statement);
}

void Account::post_trend(const Statement& statement) {
  // Of memory's pools, the last in order is "vram" where there is one.
  const auto last_given = [&](Metric metric) {
    std::optional<float> value;
    for (const auto& [labels, series] : families_[metric.index()]) {
      if (series.given && statement.state != State::lost) value = static_cast<float>(series.value);
    }
    return value;
  };
  trend_.add({statement.time, last_given("gpu_utilization_ratio"), last_given("gpu_power_watts"),
              last_given("gpu_memory_used_bytes")});
}

// Any feed can tell idle time while the GPU is suspended, so having given it makes no owner.
Rank Account::activity_owner() const {
  for (const auto& [rank, feed] : feeds_) {
    if (feed.busy_method) return rank;
  }
  return feeds_.begin()->first;
}

void Account::post_rises(Rank rank, const Statement& statement) {
  std::optional<double> joules;
  for (const auto& [key, rise] : statement.rises) {
    if (key.metric == busy_total || key.metric == idle_total) {
      if (rank != activity_owner()) continue;
      families_[key.metric.index()][key.labels].owner = rank;
    }
    Series* series = claim(rank, key, statement.time);
    if (series == nullptr) continue;
    series->value += rise;
    if (key.metric == energy_total) joules = rise;
    if (key.metric == busy_total) energy_split_.add_busy(statement.time, rise);
  }
  if (joules) energy_split_.add_energy(statement.time, *joules);
}

void Account::post_split_energy(Instant now) {
  const auto portions = energy_split_.settle(now);
  if (portions.empty()) return;
  auto& groups = families_[attributed_total.index()];
  auto& rest = families_[unattributed_total.index()];
  for (const auto& [labels, joules] : portions) {
    if (const auto group = groups.find(labels); group != groups.end()) {
      group->second.value += joules;
    } else if (!rest.empty()) {
      rest.begin()->second.value += joules;
    }
  }
}

void Account::post_count(Rank rank, const Fact<double>& count, Instant now) {
  const Rank owner_before = families_[count.key.metric.index()][count.key.labels].owner;
  Series* series = claim(rank, count.key, now);
  if (series == nullptr) return;
  if (owner_before != rank || !series->last_count) {
    series->value = std::max(series->value, count.value);
  } else {
    const bool was_reset = count.value < *series->last_count;
    series->value += was_reset ? count.value : count.value - *series->last_count;
  }
  series->last_count = count.value;
}

// A total that cannot be read is withheld too, since standing still would read as a rate of 0.
// While the GPU is lost or suspended, gpu_up and gpu_suspended say why it stands, and it is kept.
void Account::withdraw_unnamed(Rank rank, const Statement& statement) {
  const FamilySet& own = feeds_.at(rank).ever_given;
  for (std::size_t index = 0; index < families_.size(); ++index) {
    if (!own[index]) continue;
    if (statement.state != State::awake && Metric::at(index)->is_history()) continue;
    for (auto& [labels, series] : families_[index]) {
      if (series.owner == rank && series.given_at != statement.time) series.given = false;
    }
    // The host's series have one source and no totals of ours, and come and go with processes.
    if (gpu_label_.empty())
      std::erase_if(families_[index], [](const auto& entry) { return !entry.second.given; });
  }
}

bool Account::forget_old(Instant now) {
  info_key_.reset();
  std::erase_if(feeds_, [&](const auto& entry) {
    return entry.second.detached_at && now - *entry.second.detached_at >= memory;
  });
  for (std::size_t index = 0; index < families_.size(); ++index) {
    auto& family = families_[index];
    for (auto& [labels, series] : family) {
      if (feeds_.contains(series.owner)) continue;
      series.owner = nobody;
      series.given = false;
    }
    // A workload's probe ends its series, unless that probe was itself replaced meanwhile.
    const bool is_of_workloads = Metric::at(index)->origin == Origin::workload;
    if (family.empty() || (Metric::at(index)->type() == Type::counter && !is_of_workloads))
      continue;
    const Seconds patience = is_of_workloads ? Workloads::afterlife : memory;
    std::erase_if(family, [&](const auto& entry) {
      return !entry.second.given && now - entry.second.given_at >= patience;
    });
  }
  return !feeds_.empty();
}

const SeriesKey& Account::info_key() {
  if (info_key_) return *info_key_;
  Identity merged;
  for (const auto& [rank, feed] : feeds_) {
    merged.fill_gaps_from(feed.learned);
    merged.fill_gaps_from(feed.identity);
  }
  return info_key_.emplace(
      series_key("gpu_info", {merged.model, merged.vendor, merged.driver, merged.driver_version,
                              merged.uuid, merged.index}));
}

void Account::add_status(SeriesKey key, double value) {
  ever_given_.set(key.metric.index());
  status_.push_back({std::move(key), value});
}

void Account::describe_method(std::string_view quantity, Metric total,
                              std::optional<Method> Feed::*method) {
  const auto& family = families_[total.index()];
  if (family.empty() || !family.begin()->second.given) return;
  const Feed& feed = feeds_.at(family.begin()->second.owner);
  if (!(feed.*method)) return;
  const std::string_view name = feed.*method == Method::counter ? "counter" : "sampled";
  add_status(series_key("gpu_accounting_info", {quantity, feed.source, name}), 1);
}

void Account::prepare(Instant now, const std::set<Rank>& late) {
  prepared_at_ = now;
  status_.clear();
  for (auto& [rank, feed] : feeds_) {
    feed.answering = feed.state && feed.state != State::lost && !late.contains(rank);
  }
  const auto& [leading_rank, leader] = *feeds_.begin();
  const bool found_during_scrape = !leader.state && !late.contains(leading_rank);
  if (found_during_scrape || gpu_label_.empty()) return;

  add_status(info_key(), 1);
  add_status(series_key("gpu_up"), leader.answering ? 1.0 : 0.0);
  describe_method("busy", busy_total, &Feed::busy_method);
  describe_method("energy", energy_total, &Feed::energy_method);
  if (!leader.answering) return;

  add_status(series_key("gpu_suspended"), leader.state == State::suspended ? 1.0 : 0.0);
  const double age = std::max(Seconds(now - leader.read_at.value_or(now)).count(), 0.0);
  add_status(series_key("gputally_reading_age_seconds"), std::round(age * 1e3) / 1e3);
}

std::optional<double> Account::shown_value(Metric metric, const Series& series) const {
  const bool is_down = !gpu_label_.empty() && !feeds_.begin()->second.answering;
  if (is_down && !metric->is_history()) return std::nullopt;
  if (!is_down) {
    const auto owner = feeds_.find(series.owner);
    if (owner == feeds_.end() || !owner->second.answering) return std::nullopt;
  }
  if (metric == attributed_total || metric == unattributed_total) {
    const auto& energy = families_[energy_total.index()];
    if (energy.empty() || !energy.begin()->second.given) return std::nullopt;
  }
  if (is_peak(metric)) return series.peak.highest(prepared_at_);
  return series.given ? std::optional(series.value) : std::nullopt;
}

void Account::visit(Metric metric, const RowVisitor& visitor) const {
  if (!ever_given_[metric.index()]) return;
  for (const auto& [key, value] : status_) {
    if (key.metric == metric) visitor({metric, gpu_, gpu_label_, key.labels, value});
  }
  if (metric->type() == Type::summary) return visit_summary(metric, visitor);
  for (const auto& [labels, series] : families_[metric.index()]) {
    if (const auto value = shown_value(metric, series))
      visitor({metric, gpu_, gpu_label_, labels, *value});
  }
}

// OpenMetrics wants each count beside its sum.
void Account::visit_summary(Metric count, const RowVisitor& visitor) const {
  if (!count->name.ends_with("_count")) return;
  const Metric sum = Metric::at(count.index() + 1);
  for (const auto& [labels, series] : families_[count.index()]) {
    const auto other = families_[sum.index()].find(labels);
    if (other == families_[sum.index()].end() || !shown_value(count, series)) continue;
    visitor({count, gpu_, gpu_label_, labels, series.value});
    visitor({sum, gpu_, gpu_label_, labels, other->second.value});
  }
}

}  // namespace gputally
