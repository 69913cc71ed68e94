// What libgputally-gl.so publishes, added up by workload so that an exit subtracts nothing.
// One thread at a time.
#pragma once

#include <map>

#include "collectors/perfdata/fair_shares.h"
#include "collectors/perfdata/format.h"
#include "model/reading.h"
#include "workloads/baselines.h"
#include "workloads/group_table.h"

namespace gputally::perfdata {

class GlTotals {
 public:
  GlTotals(std::size_t max_groups, std::size_t max_counters, std::size_t max_series)
      : max_counters_(max_counters), max_series_(max_series), groups_(max_groups) {}

  // Call it before each look at all of the `present` files.
  void begin_round(Instant now, std::size_t present) { baselines_.begin_round(now, present); }
  // `file` is never used for another.
  void add(const Counters& counters, const std::string& file, const Group& group,
           Allowance& allowance, Instant now);
  void report(Reading& out);
  bool empty() const { return groups_.empty(); }

 private:
  struct Values {
    std::map<SeriesKey, double> by_series;  // without their group
  };

  std::size_t max_counters_;
  std::size_t max_series_;
  Baselines baselines_{group_afterlife};
  GroupTable<Values> groups_;
};

}  // namespace gputally::perfdata
