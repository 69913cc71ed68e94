// Adds one GPU's clients up by group.
#pragma once

#include <set>

#include "engine/client_times.h"
#include "workloads/group_table.h"

namespace gputally {

class ClientGroups {
 public:
  explicit ClientGroups(std::size_t max_groups) : groups_(max_groups) {}

  // Returns the device's busy time as the clients' counters show it.
  Evidence advance(const Step& step, const std::optional<std::vector<Client>>& clients,
                   Statement& out);

 private:
  using Amounts = std::map<std::string, double>;

  struct Use {
    Amounts rises;   // by engine, in this reading; an engine once seen stays
    Amounts memory;  // by pool, in this reading
    std::set<std::string> pools;
  };
  struct EngineUse {
    double rise = 0;
    unsigned capacity = 1;
  };

  void add(const Client& client, Seconds span, Statement& out);
  void expire(Instant now, Statement& out);
  void report_groups(Seconds span, Statement& out) const;
  Evidence report_engines(Seconds span, Statement& out) const;

  ClientTimes times_;
  GroupTable<Use> groups_;
  std::map<std::string, EngineUse> engines_;
  std::optional<Instant> read_at_;
};

}  // namespace gputally
