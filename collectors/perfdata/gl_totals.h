// What libgputally-gl.so publishes, added up by workload so that an exit subtracts nothing.
// The probe's thread only.
#pragma once

#include <map>

#include "collectors/perfdata/format.h"
#include "metrics/reading.h"

namespace gputally::perfdata {

class GlTotals {
 public:
  // A file's values as last read, by counter name.
  using Baselines = std::map<std::string, double, std::less<>>;

  GlTotals(std::size_t max_groups, std::size_t max_counters)
      : max_groups_(max_groups), max_counters_(max_counters) {}

  void add(const Counters& counters, const Workload& workload, Baselines& baselines, Instant now);
  void report(Reading& out);
  bool empty() const { return groups_.empty(); }

 private:
  struct Group {
    std::map<SeriesKey, double> values;
    Instant seen_at;
  };

  std::size_t max_groups_;
  std::size_t max_counters_;
  std::map<std::string, Group> groups_;  // by labels
};

}  // namespace gputally::perfdata
