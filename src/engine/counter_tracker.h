// Turns one raw hardware counter into rises, through wraps, resets and dips.
#pragma once

#include <optional>

#include "engine/statement.h"

namespace gputally {

class CounterTracker {
 public:
  struct Outcome {
    std::optional<Rise> rise;  // empty when the value only became the baseline
    bool impossible = false;
  };

  Outcome advance(const RawCounter& next, Instant now, double max_per_second);

 private:
  std::optional<RawCounter> baseline_;
  Instant baseline_time_;
};

}  // namespace gputally
