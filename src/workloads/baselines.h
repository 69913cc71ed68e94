// Each client's counters as last read. Taking rises per client is what lets a client exit without
// any total falling. One thread at a time.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "host/time.h"
#include "model/client.h"

namespace gputally {

class Baselines {
 public:
  class OfClient {
   public:
    struct Rise {
      std::uint64_t amount = 0;
      bool is_whole_life = false;  // it may reach back before the previous round
    };

    // A counter that shows up later was 0 until then.
    Rise advance(std::string_view counter, std::uint64_t raw, Fall fall);

    bool is_new = true;
    Seconds span{};  // since it was last seen; for a new one, since the first round

   private:
    friend class Baselines;
    std::map<std::string, std::uint64_t, std::less<>> last_;
    Instant seen_at_;
  };

  // A client may drop out of sight for `memory`, and return without being counted again.
  explicit Baselines(Seconds memory) : memory_(memory) {}

  // Call it once for each look at all clients, of which there are `present`.
  void begin_round(Instant now, std::size_t present);
  OfClient& see(const std::string& client);

  std::size_t size() const { return clients_.size(); }

 private:
  Seconds memory_;
  std::unordered_map<std::string, OfClient> clients_;
  std::optional<Instant> first_round_;
  Instant now_;
  Instant pruned_at_;
};

}  // namespace gputally
