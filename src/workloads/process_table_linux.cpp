#include <algorithm>

#include "host/procfs.h"
#include "workloads/process_table.h"

namespace gputally {

ProcessTable::Entry* ProcessTable::find(Pid pid) {
  const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& other) { return other.pid < pid; });
  return entry != entries_.end() && entry->pid == pid ? &*entry : nullptr;
}

ProcessTable::Entry ProcessTable::entry_for(const ProcessEntry& listed, Instant now) {
  const Entry* known = find(listed.pid);
  if (known != nullptr && known->inode == listed.inode) return *known;
  if (!listed_at_) return {listed.pid, listed.inode};
  return {listed.pid, listed.inode, now, namer_.is_of_command(listed.pid)};
}

// Listing is dear. A list serves if another search has just made it, or while no process has
// started or ended. Among many processes, mostly only the pids given out since are listed.
std::size_t ProcessTable::relist(Instant now, std::optional<Instant> last_round) {
  constexpr std::size_t many = 256;
  constexpr Seconds time_per_listed{0.03};
  const Seconds life =
      std::min(static_cast<double>(entries_.size()) * time_per_listed, Seconds{120});
  const auto is_younger_than = [&](Seconds age) {
    return listed_at_ && std::chrono::abs(now - all_listed_at_) < age;
  };
  if (listed_at_ > last_round && std::chrono::abs(now - *listed_at_) < Seconds{0.25}) return 0;
  const auto census = take_census(procfs_);
  if (census && census == census_ && is_younger_than(std::max(life, Seconds{30}))) return 0;

  std::size_t count = 0;
  if (census && census_ && census->newest >= census_->newest && offset_ && entries_.size() > many &&
      is_younger_than(life)) {
    // A pid is given out a moment before its process can be listed, so the last few are gone over.
    const auto last = static_cast<std::uint32_t>(census_->newest);
    for (const ProcessEntry& listed : list_processes_between(
             procfs_, *offset_, Pid{last - std::min(last, 8U)}, census->newest)) {
      const Entry entry = entry_for(listed, now);
      const auto place =
          std::partition_point(entries_.begin(), entries_.end(),
                               [&](const Entry& other) { return other.pid < entry.pid; });
      *(place != entries_.end() && place->pid == entry.pid ? place : entries_.emplace(place)) =
          entry;
      ++count;
    }
  } else {
    const ProcessList list = list_processes(procfs_);
    std::vector<Entry> entries;
    entries.reserve((count = list.entries.size()) + many);
    for (const ProcessEntry& listed : list.entries) entries.push_back(entry_for(listed, now));
    entries_ = std::move(entries);
    offset_ = list.offset;
    all_listed_at_ = now;
  }
  census_ = census;
  listed_at_ = now;
  return count;
}

std::size_t ProcessTable::search(Sought sought, Instant now, const Round& round,
                                 const std::function<void(Look&)>& look) {
  constexpr Seconds old_age = std::chrono::hours(24);
  const auto which = static_cast<std::size_t>(sought);
  std::unique_lock lock(list_mutex_);
  const std::size_t listed = relist(now, last_rounds_.at(which));
  const bool is_first_round = !std::exchange(last_rounds_.at(which), now);
  std::vector<std::pair<double, Look>> looks;  // with the urgency
  for (const Entry& entry : entries_) {
    if (now < entry.due[which] && entry.looked_at[which] >= round.stale_before &&
        !entry.is_of_command)
      continue;
    const Seconds age = entry.born_at ? now - *entry.born_at : old_age;
    const Seconds lifetime = entry.is_of_command ? Seconds{} : age;
    looks.push_back({(now - entry.looked_at[which]) / (lifetime + Seconds{0.1}),
                     {entry.pid, is_first_round, age, entry.marks[which], entries_.size()}});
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
