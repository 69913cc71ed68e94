// Drops the values of one probe's readings that cannot be true: for any GPU, or for this one.
#pragma once

#include <cstddef>

#include "model/reading.h"

namespace gputally {

class Plausibility {
 public:
  // Returns how many values it dropped.
  std::size_t sift(Reading& reading);
  bool could_draw(double watts) const;

 private:
  // The highest so far, since a user can set a limit far below what the hardware then draws.
  double limit_watts_ = 0;
};

}  // namespace gputally
