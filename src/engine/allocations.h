// What the schedulers last said, and which GPU or slice each of their ids stands for.
#pragma once

#include "engine/account.h"
#include "engine/fault_log.h"

namespace gputally {

class Allocations {
 public:
  // All that this source knows of.
  void take(SourceId source, std::vector<Holding> holdings, Instant now);
  // Tells each account who holds it.
  void assign(Accounts& accounts, Tenancy::Limits limits, Instant now, Plan& plan);
  bool has_unresolved() const { return !unresolved_.empty(); }
  // Its problems go to the host, and to the sources that they come from.
  void describe(View& view) const;

 private:
  struct Report {
    std::vector<Holding> holdings;
    Instant time;
    std::vector<Missing> problems;
  };

  void note_unresolved(const Holding& holding, std::string_view why, Report& report);
  std::optional<Missing> find_strays(const Accounts& accounts,
                                     const std::map<std::string, Tenancy::Holdings>& by_gpu,
                                     Instant now);

  std::map<SourceId, Report> reports_;
  std::map<std::string, double> unresolved_;  // by scheduler
  std::set<std::string> schedulers_;
  double strays_ = 0;
  std::optional<Instant> troubled_since_;
  FaultLog log_{"allocations"};
};

}  // namespace gputally
