// The last five minutes of one GPU, for the status page. One thread at a time.
#pragma once

#include <deque>
#include <optional>

#include "ledger/statement.h"

namespace gputally {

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
  // Engine seconds per second of the group with these labels, over the latest window.
  std::optional<double> busy_share(std::string_view labels, Instant now) const;

  std::deque<Point> points;
  std::optional<BusyWindow> latest_window;
};

}  // namespace gputally
