// A tally for each group of clients, with a cap on how many groups there are and an afterlife for
// those that have ended. One thread at a time.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "host/time.h"
#include "model/workload.h"

namespace gputally {

// The least time that a group outlasts its last client, so that its last totals are scraped.
inline constexpr Seconds group_afterlife = std::chrono::minutes(10);

// Until scrapes show otherwise. It is Prometheus's default.
inline constexpr Seconds usual_scrape_interval{60};

template <class Tally>
class GroupTable {
 public:
  struct Entry : Tally {
    Instant occupied_at;
  };

  explicit GroupTable(std::size_t max_groups) : max_groups_(max_groups) {}

  // Groups that had a client at this time, or have one since, are alive.
  void begin_round(Instant last_look) {
    last_look_ = last_look;
    is_known_full_ = false;
  }

  // Gives the group under which it counts, which past the cap is "(other)". First the group that
  // ended longest ago gives way, with a call of `end(group, tally)`, if its last value could be
  // scraped: that takes two scrapes, since a new series is first served as zero.
  template <class End>
  std::pair<const Group&, Tally&> admit(const Group& group, Instant now, Seconds scrape_interval,
                                        End end) {
    auto entry = entries_.find(group);
    if (entry == entries_.end()) {
      const bool has_room = entries_.size() - entries_.count(overflow_) < max_groups_ ||
                            make_room(after(now, -2 * scrape_interval - last_charge_delay), end);
      entry = entries_.try_emplace(has_room ? group : overflow_).first;
    }
    entry->second.occupied_at = now;
    return {entry->first, entry->second};
  }

  // Calls `end(group, tally)` for each that expires. Those that had a client at `last_look` stay,
  // however long ago that was.
  template <class End>
  void expire(Instant now, std::optional<Instant> last_look, Seconds scrape_interval, End end) {
    // increase() adds half a scrape interval to a series that ends, which must stay a small part of
    // it.
    const Seconds afterlife = std::max(group_afterlife, 20 * scrape_interval);
    std::erase_if(entries_, [&](const auto& item) {
      const auto& [group, entry] = item;
      if (entry.occupied_at == last_look || now - entry.occupied_at < afterlife) return false;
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
  static constexpr Seconds last_charge_delay{10};

  template <class End>
  bool make_room(Instant ended_before, End end) {
    if (is_known_full_) return false;
    auto oldest = entries_.end();
    Instant oldest_at = std::min(ended_before, last_look_);
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      if (entry->second.occupied_at >= oldest_at || entry->first == overflow_) continue;
      oldest = entry;
      oldest_at = entry->second.occupied_at;
    }
    is_known_full_ = oldest == entries_.end();
    if (is_known_full_) return false;
    end(oldest->first, oldest->second);
    entries_.erase(oldest);
    return true;
  }

  std::size_t max_groups_;
  Group overflow_{{.process = "(other)"}};
  std::map<Group, Entry> entries_;
  Instant last_look_;
  bool is_known_full_ = false;  // for this round
};

}  // namespace gputally
