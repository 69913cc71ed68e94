// Divides a GPU's energy among its slices, which have no meters: idle power by size, and the rest
// by size times busy time.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "host/time.h"

namespace gputally {

class SliceEnergy {
 public:
  struct Slice {
    double bytes = 0;
    double busy_seconds = 0;  // since the last division
    bool has_busy_time = false;
  };
  struct Power {
    std::optional<double> idle_watts;
    std::optional<double> limit_watts;
  };

  // By partition. What is added within a second waits, and so is empty.
  std::map<std::string, double> divide(double joules, Power power, Instant now);

  std::map<std::string, Slice> slices;  // by partition

 private:
  double joules_ = 0;
  std::optional<Instant> divided_at_;
  std::optional<double> lowest_watts_;
};

}  // namespace gputally
