// Busy time, idle time and utilization of one probe's device, from its busy counter where it has
// one, else from its utilization samples.
#pragma once

#include "engine/statement.h"
#include "engine/windows.h"

namespace gputally {

class Activity {
 public:
  // `resolution` is the shortest time over which a counter gives a steady rate.
  explicit Activity(Seconds resolution) : resolution_(resolution) {}

  struct Result {
    std::optional<double> busy_rise;
    std::optional<double> idle_rise;
    std::optional<double> utilization;
    std::optional<double> sample;  // utilization over about the last tick
  };

  Result advance(const Step& step, const Evidence& evidence, bool spot_utilization);
  // Empty until the device has given a figure.
  std::optional<Method> method() const { return from_samples_ ? Method::sampled : method_; }

 private:
  Result from_counter(const Evidence& evidence);
  Result from_samples(const Step& step, std::optional<double> utilization);
  Result while_away(const Step& step);
  bool is_flickering(Instant now, double utilization);

  Seconds resolution_;
  std::optional<Method> method_;
  bool from_samples_ = false;  // the counter is itself a sum of samples
  bool seen_awake_ = false;
  Integrator samples_;
  Trail busy_;
  double idle_in_advance_ = 0;         // counted before the busy counter could confirm it
  std::optional<double> utilization_;  // as last derived from the counter
  bool was_resting_ = false;
  std::optional<double> last_extreme_;
  std::vector<Instant> swings_;
};

}  // namespace gputally
