#include "ledger/client_times.h"

#include <algorithm>

namespace gputally {
namespace {

// A client can drop out of sight and return, when it passes to a process not yet searched.
// Forgetting it sooner than the search takes would count its whole life again.
constexpr Seconds departed_memory{120};
constexpr std::size_t most_departed = 4096;

}  // namespace

void ClientTimes::begin(const std::vector<Client>& clients, Instant now) {
  forget_the_departed(clients.size());
  now_ = now;
  if (!started_at_) started_at_ = now;
  for (const auto& client : clients) {
    for (const auto& counter : client.counters) {
      if (counter.clock) learn_clock(counter.engine, *counter.clock);
    }
  }
}

// Judged as of the previous reading, so that a long pause forgets nobody who was there.
void ClientTimes::forget_the_departed(std::size_t present) {
  for (Seconds memory = departed_memory; true; memory /= 2) {
    std::erase_if(clients_,
                  [&](const auto& entry) { return now_ - entry.second.seen_at > memory; });
    if (clients_.size() <= most_departed + present || memory < Seconds{0.01}) return;
  }
}

// The clock belongs to the GPU, so any client's figure serves them all.
void ClientTimes::learn_clock(const std::string& engine, std::uint64_t count) {
  Cycles& clock = clocks_[engine];
  if (clock.count && (clock.counted_at == now_ || clock.count == count)) return;
  if (clock.count && count > *clock.count) {
    clock.per_second =
        static_cast<double>(count - *clock.count) / Seconds(now_ - clock.counted_at).count();
  }
  clock.count = count;
  clock.counted_at = now_;
}

std::map<std::string, ClientTimes::Busy> ClientTimes::advance(const Client& client,
                                                              std::size_t& dropped) {
  std::map<std::string, Busy> busy;
  for (const auto& [engine, seconds] : client.busy_seconds) busy[engine].seconds = seconds;
  if (client.counters.empty() && !client.predates_exporter) return busy;

  const auto [entry, is_new] = clients_.try_emplace(client.id, Baselines{.seen_at = *started_at_});
  Baselines& baselines = entry->second;
  const Seconds span = now_ - std::exchange(baselines.seen_at, now_);
  for (const auto& counter : client.counters) {
    Busy& rise = busy[counter.engine];
    // An engine that shows up later was 0 until then: amdgpu leaves those out.
    std::uint64_t& highest = baselines.highest[counter.engine];
    if (is_new && client.predates_exporter) highest = counter.raw;
    const auto per_second = counter.clock ? clocks_[counter.engine].per_second : 1e9;
    if (!per_second || counter.raw <= highest) continue;

    rise.is_whole_life = highest == 0;
    const double amount =
        static_cast<double>(counter.raw - std::exchange(highest, counter.raw)) / *per_second;
    if (amount > possible::engine_time.max * (span.count() + 2)) {
      ++dropped;
    } else {
      rise.seconds += amount;
    }
  }
  return busy;
}

}  // namespace gputally
