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
  Evidence advance(const Step& step, const Reading& reading, Statement& out);

 private:
  using Amounts = std::map<std::string, double>;

  struct Use {
    Amounts rises;                       // by engine, not yet reported; an engine once seen stays
    std::map<SeriesKey, double> memory;  // in this reading
    std::set<SeriesKey> memory_series;   // ever
    std::string engine;                  // its main one
    double last_share = 0;
    bool was_sampled = false;
    // In the previous reading, in this one, and in both.
    unsigned clients_before = 0;
    unsigned clients = 0;
    unsigned clients_staying = 0;
  };
  struct EngineUse {
    double rise = 0;
    unsigned capacity = 1;
  };

  static void end_series(const Group& group, const Use& use, Statement& out);
  void add(const Client& client, const Step& step, Statement& out);
  static void add_memory(const Client& client, const Group& group, Use& use, Statement& out);
  void add_counted(const Group& group, Use& use, const ClientTimes::Advance& advance,
                   Statement& out);
  void note_endings(Attention attention, ClientWindow& window);
  void report_groups(bool has_busy_figure, Statement& out);
  Evidence report_engines(Seconds span, Statement& out) const;

  ClientTimes times_;
  GroupTable<Use> groups_;
  std::map<std::string, EngineUse> engines_;
  std::string last_engine_;  // that any client worked on
  std::optional<Instant> read_at_;
};

}  // namespace gputally
