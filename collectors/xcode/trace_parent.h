// One profile's traces, analysed by a child process with a time limit. The probe's thread only.
#pragma once

#include "collectors/xcode/xcode.h"
#include "host/child.h"

namespace gputally::xcode {

class TraceAnalysis {
 public:
  TraceAnalysis(const Settings& settings, unsigned generation, const std::vector<Path>& files);

  // Returns whether it is over. A failure is a note in `out`.
  bool finish_by(Instant deadline, const std::string& profile, Reading& out);

 private:
  Instant time_limit_;
  Child child_;
};

}  // namespace gputally::xcode
