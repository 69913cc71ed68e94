// Logs each fault once when it begins and once when it ends.
#pragma once

#include <map>

#include "engine/plan.h"

namespace gputally {

class FaultLog {
 public:
  explicit FaultLog(std::string subject) : subject_(std::move(subject)) {}

  // `faults` is everything that is wrong now.
  void update(const std::vector<Missing>& faults, Plan& plan);

 private:
  std::string subject_;
  std::map<std::string, std::pair<Cause, std::string>> open_;  // cause and cure, by what
};

}  // namespace gputally
