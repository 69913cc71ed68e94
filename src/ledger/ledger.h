// The accounts of all GPUs. It does no I/O and is told the time. Any thread.
#pragma once

#include <mutex>

#include "ledger/account.h"

namespace gputally {

// One probe's view of one GPU.
struct FeedId {
  std::string gpu;
  Rank rank{};

  auto operator<=>(const FeedId&) const = default;
};

class Ledger {
 public:
  void attach(const FeedId& feed, std::string_view source, const Identity& identity);
  // The GPU then shows gpu_up 0 until it is attached again or forgotten.
  void detach(const FeedId& feed, Instant now);
  void post(const FeedId& feed, const Statement& statement);
  void forget_old(Instant now);

  // Gives every series, family by family, and changes no total. The visitor must not block.
  void visit(Instant now, const std::vector<FeedId>& late, const RowVisitor& visitor);
  Trend trend(const std::string& gpu);

 private:
  std::mutex mutex_;
  std::map<std::string, Account> accounts_;
};

}  // namespace gputally
