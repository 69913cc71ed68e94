// Busy time and memory, of one adapter and its processes, from PDH's answers. One thread at a time.
#pragma once

#include "collectors/wddm/pdh.h"
#include "metrics/reading.h"

namespace gputally::wddm {

class Usage {
 public:
  // With no namer, there is nothing per process.
  explicit Usage(std::optional<ProcessNamer> namer) : namer_(std::move(namer)) {}

  void report(const Query::Answer& answer, Reading& out);

 private:
  using Clients = std::map<Pid, Client>;
  struct Node {
    std::string_view engine;
    U64 ticks = 0;
  };
  struct Baseline {
    U64 ticks;
    Instant seen_at;
  };

  Clients add_running_time(const std::vector<Item>& items, Instant now);
  void report_engines(Reading& out) const;
  void report_clients(Clients clients, const Query::Answer& answer, Reading& out);

  std::optional<ProcessNamer> namer_;
  std::map<unsigned, Node> nodes_;
  std::map<std::pair<Pid, unsigned>, Baseline> baselines_;  // by process and node
  std::map<Pid, Workload> names_;
  std::optional<Instant> read_at_;
};

}  // namespace gputally::wddm
