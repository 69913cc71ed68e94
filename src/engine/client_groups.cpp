#include "engine/client_groups.h"

#include <algorithm>

#include "model/vocabulary.h"

namespace gputally {
namespace {

constexpr Metric group_seconds = "gpu_process_busy_seconds_total";
constexpr Metric group_joules = "gpu_process_estimated_energy_joules_total";
constexpr Metric group_peak = "gpu_process_memory_peak_bytes";
constexpr std::size_t most_engines = 32;  // names come from the driver

bool is_core(std::string_view name) {
  return name == engine::render || name == engine::compute || name == engine::tiler;
}

void add_shares(const Client& client, double span, GroupWork& work) {
  for (const auto& [name, share] : client.shares) {
    if (share) work.sampled_seconds[name] += *share * span;
    if (!is_core(name)) continue;
    work.timing = std::max(work.timing, share ? Timing::sampled : Timing::none);
    if (work.engine.empty() || share > 0) work.engine = name;
  }
  // A group's time without a counter is all booked on one engine.
  for (auto& [name, seconds] : work.sampled_seconds) {
    if (is_core(name) && name != work.engine && work.sampled_seconds.contains(work.engine))
      work.sampled_seconds[work.engine] += std::exchange(seconds, 0);
  }
}

}  // namespace

void ClientGroups::end_series(const Group& group, const Use& use, Statement& out) {
  for (const auto& [engine, rise] : use.rises)
    out.ended.push_back(series_key(group_seconds, {engine}, group));
  out.ended.insert(out.ended.end(), use.memory_series.begin(), use.memory_series.end());
  out.ended.push_back({group_joules, {{}, group}});
}

void ClientGroups::add(const Client& client, const Step& step, Statement& out) {
  ClientWindow& window = *out.clients;
  window.keeps_awake = window.keeps_awake || client.keeps_gpu_awake;
  if (!client.group) {
    window.has_churn = true;
    return add_shares(client, window.span(), window.groups[{}]);
  }
  auto [group, use] = groups_.admit(
      client.group, step.now, step.circumstances.scrape_interval,
      [&](const Group& ended, const Use& its_use) { end_series(ended, its_use, out); });
  add_memory(client, group, use, out);
  for (const auto& counter : client.counters) {
    if (!client.counters_cover_all_work || engines_.size() >= most_engines) break;
    engines_[counter.engine].capacity = std::max(counter.capacity, 1U);
  }
  const auto advance = times_.advance(client, out.dropped);
  ++use.clients;
  if (advance.was_present) ++use.clients_staying;
  window.has_churn = window.has_churn || (!advance.was_present && window.span() > 0);
  add_counted(group, use, advance, out);
  if (client.shares.empty()) return;
  add_shares(client, window.span(), window.groups[group]);
  for (const auto& [name, share] : client.shares) {
    if (use.rises.size() < most_engines) use.rises[name];
  }
}

void ClientGroups::add_memory(const Client& client, const Group& group, Use& use, Statement& out) {
  const auto add = [&](Metric metric, const Amounts& amounts) {
    for (const auto& [place, bytes] : amounts) {
      if (!possible::bytes.holds(bytes)) {
        if (metric != group_peak) ++out.dropped;
        continue;
      }
      const SeriesKey key = series_key(metric, {place}, group);
      use.memory[key] += bytes;
      use.memory_series.insert(key);
    }
  };
  add("gpu_process_memory_used_bytes", client.memory_bytes);
  add(group_peak, client.memory_bytes);
  add("gpu_process_partition_memory_used_bytes", client.partition_bytes);
}

void ClientGroups::add_counted(const Group& group, Use& use, const ClientTimes::Advance& advance,
                               Statement& out) {
  double most = 0;
  for (const auto& [name, seconds] : advance.seconds) {
    if (use.rises.size() >= most_engines && !use.rises.contains(name)) continue;
    use.rises[name] += seconds;
    if (seconds <= 0) continue;
    const auto engine = engines_.find(name);
    if (engine != engines_.end()) engine->second.rise += seconds;
    GroupWork& work = out.clients->groups[group];
    work.seconds += seconds;
    if (is_core(name)) work.core_seconds += seconds;
    // Clients wait behind each other on an engine, so only one client's time is a proof.
    const unsigned capacity = engine == engines_.end() ? 1 : engine->second.capacity;
    work.proven_seconds = std::max(work.proven_seconds, seconds / capacity);
    if (seconds > std::exchange(most, std::max(most, seconds))) last_engine_ = use.engine = name;
  }
}

void ClientGroups::note_endings(Attention attention, ClientWindow& window) {
  for (auto& [group, use] : groups_) {
    auto work = window.groups.find(group);
    if (work != window.groups.end() && work->second.timing != Timing::counted)
      use.engine = work->second.engine;
    const bool has_ending = use.clients_staying < use.clients_before;
    window.has_churn = window.has_churn || has_ending;
    if (has_ending && (attention != Attention::quiet || !use.engine.empty())) {
      if (use.engine.empty()) use.engine = last_engine_.empty() ? engine::render : last_engine_;
      use.rises[use.engine];
      work = window.groups.try_emplace(group).first;
      work->second.unseen_seconds = window.span();
      work->second.last_share = use.last_share;
      work->second.was_sampled = use.was_sampled;
    }
    use.last_share = 0;
    if (work == window.groups.end() || window.span() <= 0) continue;
    work->second.engine = use.engine;
    use.was_sampled = work->second.timing == Timing::sampled;
    double seconds = work->second.seconds;
    for (const auto& [name, sampled] : work->second.sampled_seconds) seconds += sampled;
    use.last_share = std::min(seconds / window.span(), 1.0);
  }
}

// Totals that the books fill are only named here. A group with no time of its own has none unless
// it is the only one to get the GPU's, since standing still would read as idle.
void ClientGroups::report_groups(bool has_busy_figure, Statement& out) {
  const auto& works = out.clients->groups;
  const auto is_untimed = [](const auto& entry) { return entry.second.timing == Timing::none; };
  const bool is_ambiguous =
      has_busy_figure && std::count_if(works.begin(), works.end(), is_untimed) > 1;
  if (is_ambiguous) {
    out.absences.push_back({Quantity::workloads, "each compute job's time", Cause::ambiguous,
                            "several share the GPU, and its driver does not say which is working"});
  }
  out.rises.push_back({{"gpu_unattributed_energy_joules_total", {}}, 0});
  if (has_busy_figure) out.rises.push_back({{"gpu_unattributed_busy_seconds_total", {}}, 0});
  for (auto& [group, use] : groups_) {
    for (const auto& [key, bytes] : use.memory) out.gauges.push_back({key, bytes});
    const auto work = is_ambiguous || !has_busy_figure ? works.find(group) : works.end();
    if (use.rises.empty() || (work != works.end() && is_untimed(*work))) continue;
    for (auto& [engine, rise] : use.rises)
      out.rises.push_back({series_key(group_seconds, {engine}, group), std::exchange(rise, 0)});
    out.rises.push_back({{group_joules, {{}, group}}, 0});
  }
}

// Until a client has shown a counter, "no clients" may as well mean that we cannot see them.
Evidence ClientGroups::report_engines(Seconds span, Statement& out) const {
  if (engines_.empty()) return {};
  double busiest = 0;
  for (const auto& [name, engine] : engines_) {
    out.rises.push_back({series_key("gpu_engine_busy_seconds_total", {name}), engine.rise});
    out.gauges.push_back(
        {series_key("gpu_engine_capacity", {name}), static_cast<double>(engine.capacity)});
    busiest = std::max(busiest, engine.rise / engine.capacity);
  }
  if (span == Seconds::zero()) return {.has_counter = true};
  // A client that was found late proves more than the window holds.
  double most = span.count();
  for (const auto& [group, work] : out.clients->groups) most = std::max(most, work.proven_seconds);
  return {.has_counter = true, .rise = Rise{std::min(busiest, most), span}};
}

Evidence ClientGroups::advance(const Step& step, const Reading& reading, Statement& out) {
  const auto expire = [&] {
    groups_.expire(step.now, read_at_, step.circumstances.scrape_interval,
                   [&](const Group& group, const Use& use) { end_series(group, use, out); });
  };
  if (!reading.clients) {
    expire();
    return {};
  }
  const Instant start = read_at_.value_or(step.now);
  out.clients = {start, step.now};
  for (auto& [name, engine] : engines_) engine.rise = 0;
  for (auto& [group, use] : groups_) {
    use.memory.clear();
    use.clients_before = std::exchange(use.clients, 0);
    use.clients_staying = 0;
  }
  groups_.begin_round(start);
  times_.begin(*reading.clients, step.now);
  for (const auto& client : *reading.clients) add(client, step, out);
  read_at_ = step.now;
  note_endings(reading.attention, *out.clients);
  expire();
  report_groups(step.circumstances.has_busy_figure, out);
  return report_engines(step.now - start, out);
}

}  // namespace gputally
