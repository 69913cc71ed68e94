#include "engine/series_table.h"

#include <algorithm>

#include "workloads/group_table.h"

namespace gputally {
namespace {

bool is_peak(Metric metric) {
  constexpr Metric utilization = "gpu_utilization_peak_ratio";
  constexpr Metric power = "gpu_power_peak_watts";
  constexpr Metric memory = "gpu_memory_peak_bytes";
  constexpr Metric group_memory = "gpu_process_memory_peak_bytes";
  return metric == group_memory || metric == utilization || metric == power || metric == memory;
}

bool is_part_of_energy(Metric metric) {
  constexpr Metric attributed = "gpu_process_estimated_energy_joules_total";
  constexpr Metric unattributed = "gpu_unattributed_energy_joules_total";
  return metric == attributed || metric == unattributed;
}

}  // namespace

void SeriesTable::begin(Instant now) {
  ++statement_;
  now_ = now;
}

// A probe mostly gives its series in the same order each time, which spares searching for them.
SeriesTable::Series& SeriesTable::find_or_add(const SeriesKey& key) {
  const auto holds = [&](const Link& link) { return link.entry && link.erased == erased_; };
  const std::size_t family = key.metric.index();
  Link unlinked;
  Link& next = holds(last_found_) ? last_found_.entry->second.next : unlinked;
  if (!holds(next) || next.family != family || next.entry->first != key.labels)
    next = {&*families_[family].try_emplace(key.labels).first, family, erased_};
  last_found_ = next;
  return next.entry->second;
}

SeriesTable::Series* SeriesTable::claim(Owner& probe, const SeriesKey& key, bool takes_over) {
  ever_given_.set(key.metric.index());
  probe.families.set(key.metric.index());
  Series& series = find_or_add(key);
  const bool is_anothers = series.owner != nullptr && series.owner != &probe;
  if (is_anothers && !takes_over && series.owner->id < probe.id) return nullptr;
  series.owner = &probe;
  series.is_given = true;
  series.given_in = statement_;
  series.given_at = now_;
  return &series;
}

void SeriesTable::set(Owner& probe, const Fact<double>& gauge) {
  Series* series = claim(probe, gauge.key);
  if (series == nullptr) return;
  series->value = gauge.value;
  if (is_peak(gauge.key.metric)) series->peak.add(now_, gauge.value);
}

void SeriesTable::add_to_total(Series& series, double amount) const {
  if (series.born_at == Instant{}) series.born_at = birth_time(now_, shown_at_);
  series.value += amount;
}

bool SeriesTable::add(Owner& probe, const SeriesKey& key, double rise, bool takes_over) {
  Series* series = claim(probe, key, takes_over);
  if (series != nullptr) add_to_total(*series, rise);
  return series != nullptr;
}

void SeriesTable::add_happening(Owner& probe, const Fact<double>& happening) {
  Series* series = claim(probe, happening.key);
  if (series == nullptr) return;
  add_to_total(*series, happening.value);
  series->stands = true;
}

void SeriesTable::follow_count(Owner& probe, const Fact<double>& count) {
  Series* series = claim(probe, count.key);
  if (series == nullptr) return;
  if (std::exchange(series->counted_by, &probe) != &probe) {
    series->value = std::max(series->value, count.value);
  } else {
    const bool was_reset = count.value < series->last_count;
    series->value += was_reset ? count.value : count.value - series->last_count;
  }
  series->last_count = count.value;
}

bool SeriesTable::credit(const SeriesKey& key, double amount, const std::optional<ProbeId>& owner) {
  auto& family = families_[key.metric.index()];
  const auto found = family.find(key.labels);
  if (found == family.end()) return false;
  Series& series = found->second;
  if (owner && (series.owner == nullptr || series.owner->id != *owner)) return false;
  series.value += amount;
  return true;
}

// A total that cannot be read is withheld too, since standing still would read as a rate of 0.
void SeriesTable::withdraw_the_rest(const Owner& probe, bool keeps_history) {
  for (std::size_t index = 0; index < families_.size(); ++index) {
    if (!probe.families[index] || (keeps_history && Metric::at(index)->is_history())) continue;
    for (auto& [labels, series] : families_[index]) {
      if (series.owner == &probe && series.given_in != statement_ && !series.stands)
        series.is_given = false;
    }
    if (!is_the_hosts_) continue;
    erased_ +=
        std::erase_if(families_[index], [](const auto& entry) { return !entry.second.is_given; });
  }
}

void SeriesTable::release(const Owner& probe) {
  for (auto& family : families_) {
    for (auto& [labels, series] : family) {
      if (series.owner != &probe) continue;
      series.owner = nullptr;
      series.peak = {};
    }
  }
}

void SeriesTable::forget(const Owner& probe) {
  release(probe);
  for (auto& family : families_) {
    for (auto& [labels, series] : family) {
      if (series.counted_by == &probe) series.counted_by = nullptr;
      if (series.owner == nullptr && now_ - series.given_at >= series_memory)
        series.is_given = false;
    }
  }
}

void SeriesTable::forget_old(Instant now) {
  for (std::size_t index = 0; index < families_.size(); ++index) {
    if (!ever_given_[index]) continue;
    // A workload's probe ends its series, unless that probe was itself replaced meanwhile.
    const bool is_of_workloads = Metric::at(index)->origin == Origin::workload;
    if (Metric::at(index)->type() == Type::counter && !is_of_workloads && !is_the_hosts_) continue;
    const Seconds patience = is_of_workloads ? group_afterlife : series_memory;
    erased_ += std::erase_if(families_[index], [&](const auto& entry) {
      const Series& series = entry.second;
      return (!series.is_given || series.owner == nullptr) && now - series.given_at >= patience;
    });
  }
}

const SeriesTable::Series* SeriesTable::find_last_given(Metric metric) const {
  const auto& family = families_[metric.index()];
  const auto found = std::find_if(family.rbegin(), family.rend(),
                                  [](const auto& entry) { return entry.second.is_given; });
  return found == family.rend() ? nullptr : &found->second;
}

const SeriesTable::Owner* SeriesTable::owner_of(Metric metric) const {
  const Series* series = find_last_given(metric);
  return series == nullptr ? nullptr : series->owner;
}

std::optional<double> SeriesTable::last_given(Metric metric) const {
  const Series* series = find_last_given(metric);
  return series == nullptr ? std::nullopt : std::optional(series->value);
}

void SeriesTable::show(bool is_down, Instant now, std::vector<Sample>& samples) {
  shown_at_ = now;
  std::vector<Sample> others = std::exchange(samples, {});
  std::size_t most = others.size();
  for (std::size_t index = 0; index < families_.size(); ++index)
    most += ever_given_[index] ? families_[index].size() : 0;
  samples.reserve(most);

  const bool has_energy = find_last_given("gpu_energy_joules_total") != nullptr;
  auto other = others.begin();
  for (std::size_t index = 0; index < families_.size(); ++index) {
    const Metric metric = Metric::at(index);
    for (; other != others.end() && other->key.metric == metric; ++other)
      samples.push_back(std::move(*other));
    if (!ever_given_[index] || (is_down && !metric->is_history())) continue;
    if (is_part_of_energy(metric) && !has_energy) continue;
    show_family(metric, is_down, now, samples);
  }
}

void SeriesTable::show_family(Metric metric, bool is_down, Instant now,
                              std::vector<Sample>& samples) const {
  for (const auto& [labels, series] : families_[metric.index()]) {
    if (!is_down && (series.owner == nullptr || !series.owner->is_answering)) continue;
    if (!is_peak(metric)) {
      if (series.is_given) samples.push_back({{metric, labels}, series.value, series.born_at});
    } else if (const auto highest = series.peak.highest(now)) {
      samples.push_back({{metric, labels}, *highest});
    }
  }
}

}  // namespace gputally
