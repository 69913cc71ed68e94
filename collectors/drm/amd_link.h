// The PCIe link at an AMD card's slot, from the best of four witnesses. One thread at a time.
#pragma once

#include "collectors/drm/gpu_metrics.h"
#include "collectors/drm/pcie.h"

namespace gputally::drm {

class AmdLink {
 public:
  explicit AmdLink(const Card& card);

  void inspect(Pass& pass, const std::optional<GpuMetrics>& table);

 private:
  std::optional<LinkFiles> upstream_port_;
  LinkFiles function_;
  Sensor levels_;
  bool function_sees_slot_ = false;
};

}  // namespace gputally::drm
