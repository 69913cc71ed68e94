// The last five minutes of one GPU, for people to look at. One thread at a time.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/time.h"
#include "model/workload.h"

namespace gputally {

// Who kept the GPU busy between two readings of its clients.
struct BusyWindow {
  struct Use {
    double seconds = 0;
    double joules = 0;
  };

  Instant start;
  Instant end;
  std::map<Group, Use> uses;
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
    bool follows_gap = false;  // nothing is known of the time since the point before
  };

  void add(const Point& point);
  // The group's engine seconds and joules per second, over the latest window.
  std::optional<BusyWindow::Use> rate_of(const Group& group, Instant now) const;

  std::vector<Point> points;
  // As last read, so that the points keep their scale while the GPU is down.
  std::optional<double> limit_watts;
  std::optional<double> size_bytes;
  std::optional<BusyWindow> latest_window;
};

}  // namespace gputally
