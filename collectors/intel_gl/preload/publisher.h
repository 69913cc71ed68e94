// The process's totals over all its contexts, published as PerfData. Any thread.
#pragma once

#include <map>
#include <mutex>

#include "collectors/intel_gl/totals.h"
#include "gputally/perfdata.h"

namespace gputally::intel_gl {

class PublishedQuery {
 public:
  PublishedQuery(perfdata::Region& region, const Query& query, const std::vector<Counter>& counters)
      : region_(region), name_(query.name), totals_(query, counters) {}

  void add(std::span<const char> data, double cpu_seconds);

 private:
  perfdata::Region& region_;
  std::string name_;
  std::mutex mutex_;
  Totals totals_;
  // Made with the first result, so that a refused query shows no zeros.
  std::vector<perfdata::Long> outputs_;
};

class Publisher {
 public:
  // Made on first use and never destroyed: a thread may still draw while the process exits.
  // Throws when the file cannot be made.
  static Publisher& instance();

  PublishedQuery& query(const Query& query, const std::vector<Counter>& counters);
  void count_frame() const { frames_.add(1); }

 private:
  Publisher();

  perfdata::Region region_;
  perfdata::Long frames_;
  std::mutex mutex_;
  std::map<std::string, PublishedQuery> queries_;
};

}  // namespace gputally::intel_gl
