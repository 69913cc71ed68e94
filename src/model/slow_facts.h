// Spares a probe the calls whose answers seldom change. One thread at a time.
#pragma once

#include <functional>

#include "model/reading.h"

namespace gputally {

class SlowFacts {
 public:
  explicit SlowFacts(Seconds period) : period_(period) {}

  // Calls `read` once in each period. In between it repeats the gauges, counts and reasons that
  // `read` last added to `out`. After a failed call it asks again at once.
  void give(Reading& out, const std::function<void()>& read);
  void expire() { read_at_.reset(); }

 private:
  Seconds period_;
  std::optional<Instant> read_at_;
  std::vector<Fact<double>> gauges_;
  std::vector<Fact<double>> counts_;
  std::vector<Missing> absences_;
};

}  // namespace gputally
