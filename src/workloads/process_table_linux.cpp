#include <algorithm>

#include "host/procfs.h"
#include "workloads/process_table.h"

namespace gputally {
namespace {

// Most programs open what they need as they start, so young ones are looked at in every round.
constexpr Seconds youth{5};

}  // namespace

ProcessTable::Entry* ProcessTable::find(Pid pid) {
  const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& other) { return other.pid < pid; });
  return entry != entries_.end() && entry->pid == pid ? &*entry : nullptr;
}

// Listing is dear. A list serves if another search has just made it, or while no process has
// started or ended.
void ProcessTable::relist(Instant now, std::optional<Instant> last_round) {
  const auto is_younger_than = [&](Seconds age) {
    return listed_at_ && std::chrono::abs(now - *listed_at_) < age;
  };
  if (is_younger_than(Seconds{0.25}) && listed_at_ > last_round) return;
  std::string census = take_census(procfs_);
  if (is_younger_than(Seconds{30}) && !census.empty() && census == census_) return;

  const auto listed = list_processes(procfs_);
  std::vector<Entry> entries;
  entries.reserve(listed.size());
  auto known = entries_.begin();
  for (const auto& [pid, inode] : listed) {
    while (known != entries_.end() && known->pid < pid) ++known;
    const bool is_known = known != entries_.end() && known->pid == pid && known->inode == inode;
    entries.push_back(is_known ? *known
                               : Entry{pid, inode, listed_at_ ? after(now, youth) : Instant{}});
  }
  entries_ = std::move(entries);
  census_ = std::move(census);
  listed_at_ = now;
}

void ProcessTable::search(Sought sought, Instant now, const std::function<void(Look&)>& look) {
  const auto which = static_cast<std::size_t>(sought);
  std::unique_lock lock(list_mutex_);
  relist(now, last_rounds_.at(which));
  const bool is_first_round = !std::exchange(last_rounds_.at(which), now);
  std::vector<Look> looks;
  for (const Entry& entry : entries_) {
    if (now < entry.due[which]) continue;
    looks.push_back({entry.pid, is_first_round, now < entry.young_until, entry.marks[which]});
  }
  lock.unlock();
  for (Look& one : looks) look(one);
  lock.lock();

  for (const Look& one : looks) {
    Entry* entry = find(one.pid);
    if (entry == nullptr) continue;
    // Each process has its own phase, which spreads the looks evenly.
    const double phase =
        is_first_round ? static_cast<std::uint32_t>(one.pid) * 37U % 100 / 100.0 : 1;
    entry->due[which] = now < entry->young_until ? now : after(now, one.next_in * phase);
    entry->marks[which] = one.mark;
  }
}

bool ProcessTable::lists(Pid pid) {
  const std::lock_guard lock(list_mutex_);
  return find(pid) != nullptr;
}

}  // namespace gputally
