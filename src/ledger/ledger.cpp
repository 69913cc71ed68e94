#include "ledger/ledger.h"

namespace gputally {

void Ledger::attach(const FeedId& feed, std::string_view source, const Identity& identity) {
  const std::lock_guard lock(mutex_);
  accounts_.try_emplace(feed.gpu, feed.gpu).first->second.attach(feed.rank, source, identity);
}

void Ledger::detach(const FeedId& feed, Instant now) {
  const std::lock_guard lock(mutex_);
  const auto account = accounts_.find(feed.gpu);
  if (account != accounts_.end()) account->second.detach(feed.rank, now);
}

void Ledger::post(const FeedId& feed, const Statement& statement) {
  const std::lock_guard lock(mutex_);
  const auto account = accounts_.find(feed.gpu);
  if (account != accounts_.end()) account->second.post(feed.rank, statement);
}

void Ledger::forget_old(Instant now) {
  const std::lock_guard lock(mutex_);
  for (auto account = accounts_.begin(); account != accounts_.end();) {
    account = account->second.forget_old(now) ? std::next(account) : accounts_.erase(account);
  }
}

void Ledger::visit(Instant now, const std::vector<FeedId>& late, const RowVisitor& visitor) {
  const std::lock_guard lock(mutex_);
  for (auto& [gpu, account] : accounts_) {
    std::set<Rank> late_ranks;
    for (const auto& feed : late) {
      if (feed.gpu == gpu) late_ranks.insert(feed.rank);
    }
    account.prepare(now, late_ranks);
  }
  for (std::size_t index = 0; index < catalogue.size(); ++index) {
    for (const auto& [gpu, account] : accounts_) account.visit(Metric::at(index), visitor);
  }
}

Trend Ledger::trend(const std::string& gpu) {
  const std::lock_guard lock(mutex_);
  const auto account = accounts_.find(gpu);
  return account == accounts_.end() ? Trend{} : account->second.trend();
}

}  // namespace gputally
