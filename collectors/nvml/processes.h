// The processes on one GPU, with their memory and busy time. One thread at a time.
#pragma once

#include <map>
#include <set>

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

class Processes {
 public:
  void read(Calls& calls);

 private:
  struct Use {
    std::map<unsigned, std::uint64_t> bytes;  // by GPU instance
    bool computes = false;
    bool is_listed = false;
    double sm = 0;  // shares of the interval
    double encoder = 0;
    double decoder = 0;
  };
  using Uses = std::map<Pid, Use>;

  static bool list(Calls& calls, Uses& uses);
  // Returns the time that the shares cover; empty where the driver has none, as under MIG.
  std::optional<Seconds> add_shares(Calls& calls, Uses& uses);

  std::set<Pid> drawing_;     // those that do not compute; a sample can outlast its process
  std::uint64_t cursor_ = 0;  // microseconds on the driver's clock
};

}  // namespace gputally::nvml
