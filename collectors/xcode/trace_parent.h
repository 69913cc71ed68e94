// One profile's traces, analysed by a helper with a time limit. One thread at a time.
#pragma once

#include "collectors/xcode/xcode.h"
#include "helper/task.h"

namespace gputally::xcode {

class TraceAnalysis {
 public:
  // Throws std::runtime_error when the helper cannot start.
  TraceAnalysis(const std::shared_ptr<Launcher>& launcher, Seconds time_limit, unsigned generation,
                const std::vector<Path>& files);

  // Returns whether it is over. Its figures go to `facts`, or else why there are none.
  bool finish_by(Instant deadline, const std::string& profile, Reading& facts);
  std::optional<Cause> failure() const { return failure_; }

 private:
  HelperTask task_;
  std::optional<Cause> failure_;
};

}  // namespace gputally::xcode
