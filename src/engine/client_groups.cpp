#include "engine/client_groups.h"

#include <algorithm>

namespace gputally {
namespace {

constexpr Metric group_seconds = "gpu_process_busy_seconds_total";
constexpr Metric group_bytes = "gpu_process_memory_used_bytes";
constexpr Metric group_joules = "gpu_process_estimated_energy_joules_total";
constexpr std::size_t most_engines = 32;  // names come from the driver

}  // namespace

void ClientGroups::add(const Client& client, Seconds span, Statement& out) {
  Use& use = groups_.admit(client.group, out.time);
  for (const auto& [pool, bytes] : client.memory_bytes) {
    if (!possible::bytes.holds(bytes)) {
      ++out.dropped;
      continue;
    }
    use.memory[pool] += bytes;
    use.pools.insert(pool);
  }
  for (const auto& counter : client.counters) {
    if (!client.counters_cover_all_work || engines_.size() >= most_engines) break;
    engines_[counter.engine].capacity = std::max(counter.capacity, 1U);
  }
  for (const auto& [name, busy] : times_.advance(client, out.dropped)) {
    if (use.rises.size() < most_engines || use.rises.contains(name))
      use.rises[name] += busy.seconds;
    const auto engine = engines_.find(name);
    if (engine == engines_.end()) continue;
    // A client found late brings earlier time, which the GPU's rate must not show.
    const double most = span.count() * engine->second.capacity;
    engine->second.rise += busy.is_whole_life ? std::min(busy.seconds, most) : busy.seconds;
  }
}

void ClientGroups::expire(Instant now, Statement& out) {
  groups_.expire(now, read_at_, [&](const Group& group, const Use& use) {
    for (const auto& [engine, rise] : use.rises)
      out.ended.push_back(series_key(group_seconds, {engine}, group));
    for (const auto& pool : use.pools) out.ended.push_back(series_key(group_bytes, {pool}, group));
    out.ended.push_back({group_joules, {{}, group}});
  });
}

// The energy totals are only named here. The account fills them, since it has the GPU's energy.
void ClientGroups::report_groups(Seconds span, Statement& out) const {
  out.rises.push_back({{"gpu_unattributed_energy_joules_total", {}}, 0});
  for (const auto& [group, use] : groups_) {
    for (const auto& [pool, bytes] : use.memory)
      out.gauges.push_back({series_key(group_bytes, {pool}, group), bytes});
    if (use.rises.empty()) continue;
    double busy = 0;
    for (const auto& [engine, rise] : use.rises) {
      out.rises.push_back({series_key(group_seconds, {engine}, group), rise});
      busy += std::min(rise, span.count());
    }
    out.rises.push_back({{group_joules, {{}, group}}, 0});
    if (busy > 0) out.busy_window->seconds.emplace_back(group, busy);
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
  return {.has_counter = true, .rise = Rise{std::min(busiest, span.count()), span}};
}

Evidence ClientGroups::advance(const Step& step, const std::optional<std::vector<Client>>& clients,
                               Statement& out) {
  if (!clients) {
    expire(step.now, out);
    return {};
  }
  const Instant start = read_at_.value_or(step.now);
  read_at_ = step.now;
  for (auto& [name, engine] : engines_) engine.rise = 0;
  for (auto& [group, use] : groups_) {
    use.memory.clear();
    for (auto& [engine, rise] : use.rises) rise = 0;
  }
  times_.begin(*clients, step.now);
  for (const auto& client : *clients) add(client, step.now - start, out);
  expire(step.now, out);

  out.busy_window = BusyWindow{start, step.now, {}};
  report_groups(step.now - start, out);
  return report_engines(step.now - start, out);
}

}  // namespace gputally
