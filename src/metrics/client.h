// One user of a GPU, as any source sees it. The ledger adds clients up by workload.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/workload.h"

namespace gputally {

// Busy time over the client's life, summed over the engines of one kind.
struct EngineCounter {
  std::string engine;
  std::uint64_t raw = 0;  // nanoseconds, or cycles of `clock`; it may dip
  std::optional<std::uint64_t> clock;
  unsigned capacity = 1;
};

struct Client {
  std::string id;  // unique on its GPU and never reused, whichever process holds it
  Workload workload;
  bool predates_exporter = false;       // its counters so far are then only a baseline
  bool counters_cover_all_work = true;  // so that they can stand for the GPU's
  std::vector<EngineCounter> counters;
  // By engine, since the previous reading, for sources that have no counters.
  std::map<std::string, double> busy_seconds;
  std::map<std::string, double> memory_bytes;  // by pool
};

}  // namespace gputally
