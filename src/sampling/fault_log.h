// Logs each fault once when it begins and once when it ends. One thread at a time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "metrics/reading.h"

namespace gputally {

class FaultLog {
 public:
  explicit FaultLog(std::string subject) : subject_(std::move(subject)) {}

  // `faults` is everything that is wrong now.
  void update(const std::vector<Note>& faults);

 private:
  std::string subject_;
  std::map<std::string, Cause> open_;
};

}  // namespace gputally
