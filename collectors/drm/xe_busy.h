// The busy time of an xe GPU whose clients cannot all be seen. An open engine event keeps the GPU
// out of RC6, so the events are open only while it would not sleep anyway. One thread at a time.
#pragma once

#include "collectors/drm/intel_pmu.h"

namespace gputally::drm {

class XeBusy {
 public:
  // `awake_seconds` is the time out of RC6 since the previous call, of the unit that slept least.
  void sample(IntelEngines& engines, std::optional<double> awake_seconds, bool retry, Reading& out);

 private:
  std::optional<Instant> sampled_at_;
  Instant opened_at_;
  bool is_permitted_ = false;
  bool has_tried_ = false;
  double last_share_ = 1;  // as the events last gave it
  double sleepless_seconds_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace gputally::drm
