// A tally for each group of clients, with a cap on how many groups there are and an afterlife for
// those that have ended. One thread at a time.
#pragma once

#include <map>
#include <optional>

#include "host/time.h"
#include "model/workload.h"

namespace gputally {

// How long a group outlasts its last client, so that its last totals are scraped.
inline constexpr Seconds group_afterlife = std::chrono::minutes(10);

template <class Tally>
class GroupTable {
 public:
  struct Entry : Tally {
    Instant occupied_at;
  };

  explicit GroupTable(std::size_t max_groups) : max_groups_(max_groups) {}

  // Past the cap it gives the tally of "(other)". A group keeps its place until it expires, so
  // that no series moves in and out of that.
  Tally& admit(const Group& group, Instant now) {
    auto entry = entries_.find(group);
    if (entry == entries_.end()) {
      const bool has_room = entries_.size() - entries_.count(overflow_) < max_groups_;
      entry = entries_.try_emplace(has_room ? group : overflow_).first;
    }
    entry->second.occupied_at = now;
    return entry->second;
  }

  // Calls `end(group, tally)` for each that expires. Those that had a client at `last_look` stay,
  // however long ago that was.
  template <class End>
  void expire(Instant now, std::optional<Instant> last_look, End end) {
    std::erase_if(entries_, [&](const auto& item) {
      const auto& [group, entry] = item;
      if (entry.occupied_at == last_look || now - entry.occupied_at < group_afterlife) return false;
      end(group, entry);
      return true;
    });
  }

  bool empty() const { return entries_.empty(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::size_t max_groups_;
  Group overflow_{{.process = "(other)"}};
  std::map<Group, Entry> entries_;
};

}  // namespace gputally
