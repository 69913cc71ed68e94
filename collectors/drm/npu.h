// The NPUs that are built into processors. Nothing here wakes one. One thread at a time.
#pragma once

#include "collectors/drm/driver.h"

namespace gputally::drm {

std::unique_ptr<Driver> make_intel_npu(const Card& card);

// Sets the `neighbour` of an AMD NPU to the GPU on its chip, whose table has its load and power.
void pair_xdna_with_gpu(std::vector<Card>& cards);
std::unique_ptr<Driver> make_xdna(const Card& card);

// The load of Rockchip's NPU, which is otherwise read like a GPU on the same chip.
class RknpuLoad {
 public:
  explicit RknpuLoad(const Roots& roots);

  void sample(Pass& pass);

 private:
  Sensor file_;
};

}  // namespace gputally::drm
