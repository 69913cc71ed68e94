// What a monitor shares with its sessions: the runtime. Any thread.
#pragma once

#include "gputally/session.h"
#include "runtime/runtime.h"

namespace gputally {

class Sampling : public prometheus::Collectable {
 public:
  // There is no program of ours to start as a helper, so vendors' libraries run in this process.
  Sampling(std::vector<SourceRecipe> sources, const Policy& policy,
           std::shared_ptr<ProcessTable> processes);

  std::vector<prometheus::MetricFamily> Collect() const override;
  View view(const std::string& only_gpu = {}) const {
    return runtime_.scrape({.only_gpu = only_gpu});
  }

 private:
  mutable Runtime runtime_;
};

}  // namespace gputally
