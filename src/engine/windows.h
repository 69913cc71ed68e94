// Small pieces of arithmetic over a run of samples.
#pragma once

#include <optional>
#include <vector>

#include "host/time.h"

namespace gputally {

// The area under a sampled level, by trapezoids.
class Integrator {
 public:
  // Empty without a level; 0 when there is no unbroken interval before it.
  std::optional<double> advance(std::optional<double> level, std::optional<Seconds> elapsed);
  std::optional<double> last() const { return last_; }

 private:
  std::optional<double> last_;
};

// The recent course of a total, to get a rate from.
class Trail {
 public:
  static constexpr Seconds length{5};

  void add(Seconds span, double rise);
  void restart() { points_ = {{}}; }
  // Over the last `window`, or over what there is of it if that is `at_least` long.
  std::optional<double> rate(Seconds window, Seconds at_least) const;

 private:
  struct Point {
    Seconds time{};
    double value = 0;
  };
  std::vector<Point> points_{{}};
};

// The highest sample of the last minute.
class Peak {
 public:
  static constexpr Seconds window{60};

  void add(Instant now, double value);
  std::optional<double> highest(Instant now) const;

 private:
  struct TimedValue {
    Instant time;
    double value;
  };
  std::vector<TimedValue> falling_;  // only samples that no later one has matched
};

}  // namespace gputally
