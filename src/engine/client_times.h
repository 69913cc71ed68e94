// The busy time that each client has added since it was last read.
#pragma once

#include <map>

#include "engine/statement.h"
#include "workloads/baselines.h"

namespace gputally {

class ClientTimes {
 public:
  // Call once per reading, before `advance`.
  void begin(const std::vector<Client>& clients, Instant now);

  struct Advance {
    std::map<std::string, double> seconds;  // by engine
    bool was_present = false;               // in the previous reading too
  };

  // An impossible rise only takes a new baseline, and is counted in `dropped`.
  Advance advance(const Client& client, std::size_t& dropped);

  std::size_t remembered() const { return baselines_.size(); }

 private:
  struct Cycles {
    std::optional<std::uint64_t> count;
    Instant counted_at;
    std::optional<double> per_second;
  };

  void learn_clock(const std::string& engine, std::uint64_t count);

  // A client can drop out of sight and return, when it passes to a process not yet searched.
  // Forgetting it sooner than the search takes would count its whole life again.
  Baselines baselines_{Seconds{120}};
  std::map<std::string, Cycles> clocks_;  // by engine
  Instant now_;
  Seconds round_{};
};

}  // namespace gputally
