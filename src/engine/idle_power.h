// Learns what a GPU draws while it does nothing.
#pragma once

#include <optional>

#include "host/time.h"

namespace gputally {

class IdlePower {
 public:
  // Call it for each stretch of time in turn. An empty `joules` means that it was not measured.
  void observe(Seconds span, double busy_seconds, std::optional<double> joules);
  std::optional<double> watts() const { return watts_; }

 private:
  bool was_quiet_ = false;
  Seconds quiet_time_{};
  double quiet_joules_ = 0;
  std::optional<double> watts_;
};

}  // namespace gputally
