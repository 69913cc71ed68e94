// What a monitor shares with its sessions: the running sampler. Any thread.
#pragma once

#include "gputally/session.h"
#include "sampling/snapshot.h"

namespace gputally {

class Sampling : public prometheus::Collectable {
 public:
  Sampling(std::vector<NamedSource> sources, const Policy& policy);

  std::vector<prometheus::MetricFamily> Collect() const override;
  Snapshot snapshot(std::string_view only_gpu = {}) const {
    return take_snapshot(sampler_, only_gpu);
  }

 private:
  std::shared_ptr<OwnMetrics> own_metrics_ = std::make_shared<OwnMetrics>();
  mutable Sampler sampler_;
};

}  // namespace gputally
