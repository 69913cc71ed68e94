// The busy time of an Intel GPU whose clients cannot all be seen, and whose perf events cannot
// simply be left open. One thread at a time.
#pragma once

#include "collectors/drm/intel_pmu.h"

namespace gputally::drm {

// `awake_seconds` is the time out of RC6 since the previous call, of the unit that slept least.
class IntelBusy {
 public:
  // An open xe event keeps the GPU out of RC6, so they are open only while it would not sleep
  // anyway.
  void sample_xe(IntelEngines& engines, std::optional<double> awake_seconds, bool retry,
                 Reading& out);
  // With no events, time awake is the only sign of work.
  void sample_awake(std::optional<double> awake_seconds, Reading& out);

 private:
  double advance_to(Instant now);
  void add_awake(double awake_seconds, double span);
  void report(Reading& out) const;

  std::optional<Instant> sampled_at_;
  Instant opened_at_;
  bool is_permitted_ = false;
  bool has_tried_ = false;
  bool has_slept_ = false;
  double last_share_ = 1;  // as the events last gave it
  double sleepless_seconds_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace gputally::drm
