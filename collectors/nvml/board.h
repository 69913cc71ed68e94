// What a GPU is and where it sits, its firmware and its licences. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"
#include "model/slow_facts.h"

namespace gputally::nvml {

class Board {
 public:
  void inspect(Calls& calls);

 private:
  void check_inforom(Calls& calls);

  SlowFacts identity_{std::chrono::hours(24)};
  SlowFacts licenses_{Seconds{60}};
  Instant next_inforom_check_;
  std::optional<double> is_inforom_corrupt_;
};

}  // namespace gputally::nvml
