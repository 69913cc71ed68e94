// What a monitor shares with its sessions: the runtime. Any thread.
#pragma once

#include <functional>
#include <mutex>

#include "gputally/session.h"
#include "runtime/runtime.h"

namespace gputally {

class Sampling {
 public:
  // There is no program of ours to start as a helper, so vendors' libraries run in this process.
  Sampling(std::vector<SourceRecipe> sources, const Policy& policy,
           std::shared_ptr<ProcessTable> processes);

  std::vector<MetricFamily> families() const;
  // The program makes it, with its own prometheus-cpp.
  void* collectable(const std::function<std::shared_ptr<void>()>& make);
  View view(const std::string& only_gpu = {}) const {
    return runtime_.scrape({.only_gpu = only_gpu});
  }

 private:
  mutable Runtime runtime_;
  std::mutex mutex_;
  std::shared_ptr<void> collectable_;
};

}  // namespace gputally
