// Busy time from the driver's own utilization samples, several a second, so that bursts between
// our ticks count. The probe's thread only.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

class History {
 public:
  explicit History(std::uint64_t epoch = 0) : epoch_(epoch) {}

  // `utilization` is the current figure, which stands in while the history is dry.
  void sample(Calls& calls, std::optional<double> utilization);
  // For a new connection to the driver, whose history starts afresh.
  void restart() { *this = History(epoch_ + 1); }

 private:
  std::optional<std::vector<Sample>> fetch(Calls& calls);
  void add(const std::vector<Sample>& samples, Reading& out);

  std::uint64_t cursor_ = 0;  // microseconds on the driver's clock, whose origin varies
  double period_ = 1.0 / 6;   // seconds between samples, as last seen
  double busy_seconds_ = 0;
  std::uint64_t epoch_;
  std::optional<Instant> covered_until_;
  bool is_dry_ = true;
  unsigned capacity_ = 256;
};

}  // namespace gputally::nvml
