// Busy time and memory, of one adapter and its processes, from PDH's answers. One thread at a time.
#pragma once

#include "collectors/wddm/pdh.h"
#include "model/reading.h"
#include "workloads/baselines.h"

namespace gputally::wddm {

class Usage {
 public:
  explicit Usage(bool with_processes) : with_processes_(with_processes) {}

  void report(const Query::Answer& answer, Reading& out);

 private:
  using Clients = std::map<Pid, Client>;
  struct Node {
    std::string_view engine;
    U64 ticks = 0;
  };

  Clients add_running_time(const std::vector<Item>& items, Instant now);
  void report_engines(Reading& out) const;
  static void report_clients(Clients clients, const Query::Answer& answer, Reading& out);

  bool with_processes_;
  std::map<unsigned, Node> nodes_;
  Baselines baselines_{Seconds{10}};  // an instance may be invalid for a reading or two, and return
  std::optional<Instant> read_at_;
};

}  // namespace gputally::wddm
