// Drops the values of one probe's readings that cannot be true: for any GPU, or for this one.
#pragma once

#include "engine/statement.h"

namespace gputally {

class Plausibility {
 public:
  // Both count what they drop in `out`, and say there why power is missing.
  void sift(Reading& reading, Statement& out);
  bool admits_power(double watts, Statement& out) const;

 private:
  bool could_draw(double watts) const;

  // The highest so far, since a user can set a limit far below what the hardware then draws.
  double limit_watts_ = 0;
};

}  // namespace gputally
