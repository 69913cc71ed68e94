// Adds one GPU's clients up by workload, into a bounded number of groups.
#pragma once

#include <set>

#include "ledger/client_times.h"

namespace gputally {

class Workloads {
 public:
  // How long a group outlasts its last client.
  static constexpr Seconds afterlife = std::chrono::minutes(10);

  explicit Workloads(std::size_t max_groups) : max_groups_(max_groups) {}

  // Returns the device's busy time as the clients' counters show it.
  Evidence advance(const Step& step, const std::optional<std::vector<Client>>& clients,
                   Statement& out);

 private:
  using Amounts = std::map<std::string, double>;

  struct Group {
    Amounts rises;   // by engine, in this reading; an engine once seen stays
    Amounts memory;  // by pool, in this reading
    std::set<std::string> pools;
    Instant occupied_at;
  };
  struct Engine {
    double rise = 0;
    unsigned capacity = 1;
  };

  Group& admit(const Workload& workload);
  void add(const Client& client, Seconds span, Statement& out);
  void expire(Instant now, Statement& out);
  void report_groups(Seconds span, Statement& out) const;
  Evidence report_engines(Seconds span, Statement& out) const;

  std::size_t max_groups_;
  ClientTimes times_;
  std::map<std::string, Group> groups_;  // by labels
  std::map<std::string, Engine> engines_;
  std::optional<Instant> read_at_;
};

}  // namespace gputally
