#include "workloads/baselines.h"

#include <utility>

namespace gputally {

Baselines::OfClient::Rise Baselines::OfClient::advance(std::string_view counter, std::uint64_t raw,
                                                       Fall fall) {
  auto entry = last_.find(counter);
  if (entry == last_.end()) entry = last_.emplace(counter, 0).first;
  std::uint64_t& last = entry->second;
  if (raw < last && fall == Fall::dip) return {};
  if (raw < last) last = fall == Fall::restart ? 0 : raw;
  const std::uint64_t before = std::exchange(last, raw);
  return {raw - before, before == 0};
}

// Judged as of the previous round, so that a long pause forgets nobody who was there.
void Baselines::begin_round(Instant now, std::size_t present) {
  constexpr std::size_t most_departed = 4096;
  const bool is_due = now_ - pruned_at_ >= Seconds{1} || clients_.size() > most_departed + present;
  if (is_due) pruned_at_ = now_;
  for (Seconds memory = memory_; is_due; memory /= 2) {
    std::erase_if(clients_,
                  [&](const auto& entry) { return now_ - entry.second.seen_at_ > memory; });
    if (clients_.size() <= most_departed + present || memory < Seconds{0.01}) break;
  }
  now_ = now;
  if (!first_round_) first_round_ = now;
}

Baselines::OfClient& Baselines::see(const std::string& client) {
  const auto [entry, is_new] = clients_.try_emplace(client);
  OfClient& seen = entry->second;
  seen.is_new = is_new;
  seen.span = now_ - (is_new ? first_round_.value_or(now_) : seen.seen_at_);
  seen.seen_at_ = now_;
  return seen;
}

}  // namespace gputally
