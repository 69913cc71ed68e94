// The busy time that each client has added since it was last read. Taking it per client is what
// lets a client exit without any total falling.
#pragma once

#include <map>
#include <unordered_map>

#include "ledger/statement.h"

namespace gputally {

class ClientTimes {
 public:
  // Call once per reading, before `advance`.
  void begin(const std::vector<Client>& clients, Instant now);

  struct Busy {
    double seconds = 0;
    bool is_whole_life = false;  // it may reach back before the previous reading
  };

  // By engine. An impossible rise only takes a new baseline, and is counted in `dropped`.
  std::map<std::string, Busy> advance(const Client& client, std::size_t& dropped);

  std::size_t remembered() const { return clients_.size(); }

 private:
  struct Baselines {
    std::map<std::string, std::uint64_t> highest;  // by engine
    Instant seen_at;
  };
  struct Cycles {
    std::optional<std::uint64_t> count;
    Instant counted_at;
    std::optional<double> per_second;
  };

  void learn_clock(const std::string& engine, std::uint64_t count);
  void forget_the_departed(std::size_t present);

  std::unordered_map<std::string, Baselines> clients_;
  std::map<std::string, Cycles> clocks_;  // by engine
  std::optional<Instant> started_at_;
  Instant now_;
};

}  // namespace gputally
