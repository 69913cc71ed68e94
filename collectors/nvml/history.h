// Busy time from the driver's own utilization samples, several a second, so that bursts between
// our ticks count. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

class History {
 public:
  // `utilization` is the current figure, which stands in while the history is dry.
  void sample(Calls& calls, std::optional<double> utilization);
  bool is_flowing() const { return !is_dry_; }
  // For a new connection to the driver, whose history starts afresh.
  void restart(Instant now) {
    *this = {};
    epoch_ = static_cast<std::uint64_t>(now.time_since_epoch().count());
  }

 private:
  std::optional<std::vector<Sample>> fetch(Calls& calls);
  void add(const std::vector<Sample>& samples, Reading& out);

  std::uint64_t cursor_ = 0;  // microseconds on the driver's clock, whose origin varies
  double period_ = 0.2;       // seconds between samples, as last seen
  double busy_seconds_ = 0;
  std::uint64_t epoch_ = 0;  // unlike that of any earlier helper
  std::optional<Instant> covered_until_;
  bool is_dry_ = true;
  unsigned capacity_ = 256;
};

}  // namespace gputally::nvml
