#include "engine/client_times.h"

#include <algorithm>
#include <utility>

namespace gputally {

void ClientTimes::begin(const std::vector<Client>& clients, Instant now) {
  baselines_.begin_round(now, clients.size());
  round_ = now - std::exchange(now_, now);
  for (const auto& client : clients) {
    for (const auto& counter : client.counters) {
      if (counter.clock) learn_clock(counter.engine, *counter.clock);
    }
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

ClientTimes::Advance ClientTimes::advance(const Client& client, std::size_t& dropped) {
  auto& baselines = baselines_.see(client.id);
  Advance busy{client.busy_seconds, !baselines.is_new && baselines.span <= round_};
  const bool is_baseline_only = baselines.is_new && client.predates_exporter;
  for (const auto& counter : client.counters) {
    double& rise = busy.seconds[counter.engine];
    const auto per_second = counter.clock ? clocks_[counter.engine].per_second : 1e9;
    if (!per_second && !is_baseline_only) continue;  // its cycles wait until their rate is known
    const auto counts = baselines.advance(counter.engine, counter.raw, counter.fall).amount;
    if (is_baseline_only || counts == 0) continue;

    const double amount = static_cast<double>(counts) / per_second.value_or(1);
    if (amount > possible::engine_time.max * (baselines.span.count() + 2)) {
      ++dropped;
    } else {
      rise += amount;
    }
  }
  return busy;
}

}  // namespace gputally
