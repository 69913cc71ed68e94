// The simulated load of one GPU, as a function of time.
#pragma once

#include <cmath>
#include <numbers>

namespace gputally::demo {

// A slow wave with a ripple on it. Having the exact integral keeps counters and gauges in step.
struct Load {
  double mean;
  double swing;
  double period_seconds;

  double at(double seconds) const {
    return mean + swing * (0.8 * std::sin(slow() * seconds) + 0.2 * std::sin(fast() * seconds));
  }

  double busy_seconds(double seconds) const {
    return mean * seconds + swing * (0.8 * (1 - std::cos(slow() * seconds)) / slow() +
                                     0.2 * (1 - std::cos(fast() * seconds)) / fast());
  }

  double slow() const { return 2 * std::numbers::pi / period_seconds; }
  double fast() const { return 7.3 * slow(); }
};

}  // namespace gputally::demo
