// MIG slices. A slice is a GPU instance: its compute instances share its memory and counters.
// One thread at a time.
#pragma once

#include "collectors/nvml/gpm.h"

namespace gputally::nvml {

// A handle for each compute instance; none where MIG is off.
std::vector<Handle> list_mig_devices(Calls& calls);

// Gives the reading's refusals their cause and cure, if MIG is on.
void explain_mig_refusals(Calls& calls);

class Slices {
 public:
  // `node` is the GPU's file in /dev, by which some schedulers name its slices.
  explicit Slices(std::string node) : node_(std::move(node)) {}

  // Lists them anew, since handles are reused when slices change.
  void inspect(Calls& calls, bool with_gpm);
  void sample(Calls& calls);

 private:
  struct Slice {
    std::string uuid;
    std::string placement;  // empty where the driver does not tell us
    std::unique_ptr<Gpm> gpm;
  };

  std::string node_;
  std::map<unsigned, Slice> slices_;  // by GPU instance id
};

}  // namespace gputally::nvml
