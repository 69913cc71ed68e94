// MIG slices. A slice is a GPU instance: its compute instances share its memory and counters.
// One thread at a time.
#pragma once

#include "collectors/nvml/gpm.h"

namespace gputally::nvml {

class Slices {
 public:
  // Lists them anew, since handles are reused when slices change.
  void inspect(Calls& calls, bool with_gpm);
  void sample(Calls& calls);

 private:
  struct Slice {
    std::string uuid;
    std::unique_ptr<Gpm> gpm;
  };

  std::map<unsigned, Slice> slices_;  // by GPU instance id
};

}  // namespace gputally::nvml
