#include "collectors/wddm/usage.h"

namespace gputally::wddm {
namespace {

constexpr double ticks_per_second = 1e7;
constexpr unsigned most_nodes = 256;

std::optional<double> adapter_bytes(const std::optional<std::vector<Item>>& items) {
  if (!items || items->empty()) return std::nullopt;
  return static_cast<double>(items->front().value);
}

}  // namespace

// An instance goes with its process, so only rises are added up.
Usage::Clients Usage::add_running_time(const std::vector<Item>& items, Instant now) {
  std::map<std::pair<Pid, unsigned>, U64> current;
  for (const auto& [instance, ticks] : items) {
    if (!instance.pid || instance.node.value_or(most_nodes) >= most_nodes) continue;
    nodes_[*instance.node].engine = instance.engine;
    current[{*instance.pid, *instance.node}] += ticks;
  }
  const double passed = read_at_ ? Seconds(now - *read_at_).count() * ticks_per_second : 0;
  Clients clients;
  baselines_.begin_round(now, current.size());
  for (const auto& [key, ticks] : current) {
    auto [rise, is_whole_life] =
        baselines_.see(to_string(key.first) + " " + std::to_string(key.second))
            .advance({}, ticks, Fall::restart);
    // A new process, or a new user of a pid, cannot have worked for longer than it has lived.
    if (is_whole_life && static_cast<double>(rise) > passed) rise = 0;
    Node& node = nodes_[key.second];
    node.ticks += rise;
    if (ticks > 0)
      clients[key.first].busy_seconds[std::string(node.engine)] +=
          static_cast<double>(rise) / ticks_per_second;
  }
  read_at_ = now;
  return clients;
}

// The device is as busy as its busiest node, as in Task Manager.
void Usage::report_engines(Reading& out) const {
  std::map<std::string_view, std::pair<U64, unsigned>> engines;
  for (const auto& [number, node] : nodes_) {
    out.counter("gpu_busy_seconds_total", {}, node.ticks,
                {.per_unit = ticks_per_second, .part = number});
    engines[node.engine].first += node.ticks;
    ++engines[node.engine].second;
  }
  for (const auto& [engine, total] : engines) {
    out.counter("gpu_engine_busy_seconds_total", {engine}, total.first,
                {.per_unit = ticks_per_second});
    out.gauge("gpu_engine_capacity", {engine}, total.second);
  }
}

void Usage::report_clients(Clients clients, const Query::Answer& answer, Reading& out) {
  // A process's figure can grow falsely (KB 4490156); past the adapter's, it surely has.
  const auto add_memory = [&](const char* pool, const auto& items, std::optional<double> most) {
    for (const auto& [instance, value] : items.value_or(std::vector<Item>{})) {
      const auto bytes = static_cast<double>(value);
      if (bytes > most.value_or(bytes)) {
        ++out.sentinels;
      } else if (instance.pid && bytes > 0) {
        clients[*instance.pid].memory_bytes[pool] += bytes;
      }
    }
  };
  add_memory("vram", answer.process_dedicated, adapter_bytes(answer.adapter_dedicated));
  add_memory("system", answer.process_shared, std::nullopt);

  out.clients.emplace();
  for (auto& [pid, client] : clients) {
    client.id = to_string(pid);
    client.pid = pid;
    out.clients->push_back(std::move(client));
  }
}

void Usage::report(const Query::Answer& answer, Reading& out) {
  out.gauge("gpu_memory_used_bytes", {"vram"}, adapter_bytes(answer.adapter_dedicated));
  out.gauge("gpu_memory_used_bytes", {"system"}, adapter_bytes(answer.adapter_shared));
  if (!answer.running_time)
    return out.missing(
        {Quantity::busy_time, "busy time", Cause::failed, "PDH cannot list the engines"});
  Clients clients = add_running_time(*answer.running_time, out.time);
  report_engines(out);
  if (with_processes_) report_clients(std::move(clients), answer, out);
}

}  // namespace gputally::wddm
