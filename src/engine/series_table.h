// The value and the owner of each series of one GPU. A series belongs to the lowest attached probe
// that has ever given it, so that sources are never added or averaged.
#pragma once

#include <array>
#include <bitset>
#include <map>

#include "engine/statement.h"
#include "engine/windows.h"
#include "model/view.h"

namespace gputally {

// How long a removed GPU, or a gauge that is no longer given, is remembered.
inline constexpr Seconds series_memory = std::chrono::minutes(15);

class SeriesTable {
 public:
  using FamilySet = std::bitset<catalogue.size()>;

  // It must stay where it is until `forget` has been called with it.
  struct Owner {
    ProbeId id;
    FamilySet families;  // that it has ever given
    bool is_answering = false;
  };

  // The host's series have no totals of ours, and come and go with processes.
  explicit SeriesTable(bool is_the_hosts) : is_the_hosts_(is_the_hosts) {}

  // Each statement begins with this.
  void begin(Instant now);
  void set(Owner& probe, const Fact<double>& gauge);
  // Returns whether the probe owns the series. With `takes_over` it always does.
  bool add(Owner& probe, const SeriesKey& key, double rise, bool takes_over = false);
  void add_happening(Owner& probe, const Fact<double>& happening);
  void follow_count(Owner& probe, const Fact<double>& count);
  // Only to a series that exists, and that this probe owns if one is given. Returns whether it was.
  bool credit(const SeriesKey& key, double amount, const std::optional<ProbeId>& owner = {});
  void erase(const SeriesKey& key) { erased_ += families_[key.metric.index()].erase(key.labels); }
  // Withholds what the probe owns and has not given since `begin`.
  void withdraw_the_rest(const Owner& probe, bool keeps_history);

  // Its totals then wait for the next probe that gives them.
  void release(const Owner& probe);
  void forget(const Owner& probe);
  void forget_old(Instant now);

  // Of the family's last series in order that is given; null or empty if there is none.
  const Owner* owner_of(Metric metric) const;
  std::optional<double> last_given(Metric metric) const;

  // Merges the series to show into `samples`, which is sorted. While the GPU is down those are its
  // totals, else what its answering probes own.
  void show(bool is_down, Instant now, std::vector<Sample>& samples);

 private:
  struct Series;
  using Entry = std::pair<const Labels, Series>;

  // It holds only while no series has been erased since.
  struct Link {
    Entry* entry = nullptr;
    std::size_t family = 0;
    std::size_t erased = 0;
  };

  struct Series {
    const Owner* owner = nullptr;
    double value = 0;
    bool is_given = false;  // by the owner's last complete statement, or since
    bool stands = false;    // it records an event, and stays true without being given again
    std::uint64_t given_in = 0;
    Instant given_at;
    Instant born_at;  // set for a total that starts at zero
    const Owner* counted_by = nullptr;
    double last_count = 0;
    Peak peak;
    Link next;  // to the one that was given after it last time
  };

  Series& find_or_add(const SeriesKey& key);
  Series* claim(Owner& probe, const SeriesKey& key, bool takes_over = false);
  void show_family(Metric metric, bool is_down, Instant now, std::vector<Sample>& samples) const;
  void add_to_total(Series& series, double amount) const;
  const Series* find_last_given(Metric metric) const;

  bool is_the_hosts_;
  std::array<std::map<Labels, Series>, catalogue.size()> families_;
  FamilySet ever_given_;  // spares a scrape most of that array
  std::size_t erased_ = 0;
  Link last_found_;
  std::uint64_t statement_ = 0;
  Instant now_;
  Instant shown_at_;
};

}  // namespace gputally
