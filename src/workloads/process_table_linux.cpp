#include <algorithm>

#include "host/procfs.h"
#include "workloads/process_table.h"

namespace gputally {

ProcessTable::Entry* ProcessTable::find(Pid pid) {
  const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& other) { return other.pid < pid; });
  return entry != entries_.end() && entry->pid == pid ? &*entry : nullptr;
}

// Listing is dear. A list serves if another search has just made it, or while no process has
// started or ended.
bool ProcessTable::relist(Instant now, std::optional<Instant> last_round) {
  const auto is_younger_than = [&](Seconds age) {
    return listed_at_ && std::chrono::abs(now - *listed_at_) < age;
  };
  if (is_younger_than(Seconds{0.25}) && listed_at_ > last_round) return false;
  std::string census = take_census(procfs_);
  if (is_younger_than(Seconds{30}) && !census.empty() && census == census_) return false;

  const auto listed = list_processes(procfs_);
  std::vector<Entry> entries;
  entries.reserve(listed.size());
  auto known = entries_.begin();
  for (const auto& [pid, inode] : listed) {
    while (known != entries_.end() && known->pid < pid) ++known;
    const bool is_known = known != entries_.end() && known->pid == pid && known->inode == inode;
    const auto born_at = listed_at_ ? std::optional(now) : std::nullopt;
    entries.push_back(is_known ? *known
                               : Entry{pid, inode, born_at, born_at && namer_.is_of_command(pid)});
  }
  entries_ = std::move(entries);
  census_ = std::move(census);
  listed_at_ = now;
  return true;
}

std::size_t ProcessTable::search(Sought sought, Instant now, const Round& round,
                                 const std::function<void(Look&)>& look) {
  constexpr Seconds old_age = std::chrono::hours(24);
  const auto which = static_cast<std::size_t>(sought);
  std::unique_lock lock(list_mutex_);
  const std::size_t listed = relist(now, last_rounds_.at(which)) ? entries_.size() : 0;
  const bool is_first_round = !std::exchange(last_rounds_.at(which), now);
  std::vector<std::pair<double, Look>> looks;  // with the urgency
  for (const Entry& entry : entries_) {
    if (now < entry.due[which] && entry.looked_at[which] >= round.stale_before &&
        !entry.is_of_command)
      continue;
    const Seconds age = entry.born_at ? now - *entry.born_at : old_age;
    const Seconds lifetime = entry.is_of_command ? Seconds{} : age;
    looks.push_back({(now - entry.looked_at[which]) / (lifetime + Seconds{0.1}),
                     {entry.pid, is_first_round, age, entry.marks[which]}});
  }
  lock.unlock();
  if (!is_first_round && looks.size() > round.most_looks) {
    const auto last = looks.begin() + static_cast<std::ptrdiff_t>(round.most_looks);
    std::nth_element(looks.begin(), last, looks.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first, a.second.pid) > std::pair(b.first, b.second.pid);
    });
    looks.erase(last, looks.end());
  }
  for (auto& [urgency, one] : looks) look(one);
  lock.lock();

  for (const auto& [urgency, one] : looks) {
    Entry* entry = find(one.pid);
    if (entry == nullptr) continue;
    // Each process has its own phase, which spreads the looks evenly.
    const double phase =
        is_first_round ? static_cast<std::uint32_t>(one.pid) * 37U % 100 / 100.0 : 1;
    entry->looked_at[which] = now;
    entry->due[which] = after(now, one.next_in * phase);
    entry->marks[which] = one.mark;
  }
  return listed;
}

bool ProcessTable::lists(Pid pid) {
  const std::lock_guard lock(list_mutex_);
  return find(pid) != nullptr;
}

}  // namespace gputally
