// An MI250 is two GPUs on one module, with one power meter. One die reports it, and the other 0 W.
// One thread at a time.
#pragma once

#include "collectors/drm/card.h"
#include "collectors/drm/hwmon.h"

namespace gputally::drm {

bool is_die_of_module(const Card& card);

// Sets `neighbour` for each two that have one serial number.
void pair_dies(std::vector<Card>& cards);

class Module {
 public:
  explicit Module(const Card& card);

  // This die's share of the module's power, from what its own files say.
  std::optional<double> share_power(std::optional<double> watts, std::optional<double> utilization,
                                    Pass& pass);

 private:
  bool is_paired_;
  Sensor other_busy_;
  PowerSensor other_power_;
  std::optional<double> idle_watts_;  // of the module
};

}  // namespace gputally::drm
