// One task, in a helper that ends with it. One thread at a time.
#pragma once

#include "helper/launcher.h"

namespace gputally {

class HelperTask {
 public:
  // Throws std::runtime_error when the helper cannot start.
  HelperTask(std::shared_ptr<Launcher> launcher, std::string source, TaskCall call,
             Seconds time_limit);
  HelperTask(const HelperTask&) = delete;
  HelperTask& operator=(const HelperTask&) = delete;
  ~HelperTask() { launcher_->kill(source_, helper_); }

  struct Outcome {
    std::optional<Cause> failure;  // failed, crashed or overdue
    std::string text;              // the output, or why there is none
  };
  // Empty while it still runs.
  std::optional<Outcome> wait_until(Instant deadline);

 private:
  std::shared_ptr<Launcher> launcher_;
  std::string source_;
  Instant ends_at_;
  std::shared_ptr<Child> helper_;
  Mailbox mailbox_;
};

}  // namespace gputally
