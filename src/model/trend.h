// The last five minutes of one GPU, for the status page. One thread at a time.
#pragma once

#include <optional>
#include <vector>

#include "host/time.h"
#include "model/workload.h"

namespace gputally {

// Who kept the GPU busy between two readings of its clients.
struct BusyWindow {
  Instant start;
  Instant end;
  std::vector<std::pair<Group, double>> seconds;
};

struct Trend {
  static constexpr Seconds length{300};
  static constexpr Seconds step{2};

  // Each value is the highest of its step, and empty where it was not read.
  struct Point {
    Instant time;
    std::optional<float> utilization;
    std::optional<float> watts;
    std::optional<float> memory_bytes;
  };

  void add(const Point& point);
  // Engine seconds per second of the group, over the latest window.
  std::optional<double> busy_share(const Group& group, Instant now) const;

  std::vector<Point> points;
  std::optional<BusyWindow> latest_window;
};

}  // namespace gputally
