// Learns what a GPU draws while it does nothing.
#pragma once

#include <algorithm>
#include <optional>

#include "host/time.h"

namespace gputally {

class IdlePower {
 public:
  // Call it for each stretch of time in turn. An empty `joules` means that it was not measured.
  void observe(Seconds span, double busy_seconds, std::optional<double> joules);
  std::optional<double> watts() const { return watts_; }
  // The gauge of a GPU that has not worked lately stands in, until that has been measured.
  void guess(double watts) { guess_ = std::min(guess_.value_or(watts), watts); }
  double watts_or_guess() const { return watts_.value_or(guess_.value_or(0)); }

 private:
  std::optional<double> guess_;
  bool was_quiet_ = false;
  Seconds quiet_time_{};
  double quiet_joules_ = 0;
  std::optional<double> watts_;
};

}  // namespace gputally
