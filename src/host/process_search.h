// Decides which processes are worth a look, so that finding something in /proc stays cheap.
// One thread at a time.
#pragma once

#include <unordered_map>

#include "host/procfs.h"

namespace gputally {

template <class Findings>
class ProcessSearch {
 public:
  struct Known {
    Findings findings;
    std::uint64_t inode = 0;
    std::uint64_t round = 0;
    Instant young_until;
    Instant due;
  };

  explicit ProcessSearch(Path procfs) : procfs_(std::move(procfs)) {}

  // Calls `look(pid, findings)` for each process that is due. It returns when to look again.
  template <class Look>
  void round(Instant now, Look look) {
    // Most programs open what they need as they start, so young ones are looked at every round.
    constexpr Seconds youth{5};
    ++round_;
    list_ = list_processes(procfs_, now, list_.get());
    for (const auto& [pid, inode] : list_->entries) {
      Known& known = known_[pid];
      if (known.round == 0 || known.inode != inode) {
        known.inode = inode;
        known.young_until = is_first_round() ? now : after(now, youth);
        known.due = now;
      }
      known.round = round_;
      if (now < known.due) continue;
      const Seconds period = look(pid, known.findings);
      // Each process has its own phase, which spreads the looks evenly.
      const double phase =
          is_first_round() ? static_cast<std::uint32_t>(pid) * 37U % 100 / 100.0 : 1;
      known.due = now < known.young_until ? now : after(now, period * phase);
    }
    std::erase_if(known_, [&](const auto& entry) { return entry.second.round != round_; });
  }

  bool is_first_round() const { return round_ == 1; }
  const std::unordered_map<Pid, Known>& processes() const { return known_; }

 private:
  Path procfs_;
  std::shared_ptr<const ProcessList> list_;
  std::unordered_map<Pid, Known> known_;
  std::uint64_t round_ = 0;
};

}  // namespace gputally
