// Amounts spread evenly over stretches of time, so that readings taken at different moments can be
// matched.
#pragma once

#include <optional>
#include <vector>

#include "host/time.h"

namespace gputally {

class Timeline {
 public:
  // `amount` came about since the previous call.
  void add(Instant now, double amount);
  double take_until(Instant end);
  std::optional<Instant> known_until() const { return known_until_; }

 private:
  struct Stretch {
    Instant start;
    Instant end;
    double amount;
  };

  std::vector<Stretch> stretches_;
  std::optional<Instant> known_until_;
};

}  // namespace gputally
