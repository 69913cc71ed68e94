#include "engine/fault_log.h"

namespace gputally {

void FaultLog::update(const std::vector<Missing>& faults, Plan& plan) {
  decltype(open_) current;
  for (const Missing& fault : faults) {
    const std::pair kind{fault.cause, fault.cure};
    if (!current.emplace(fault.what, kind).second) continue;
    if (open_.contains(fault.what) && open_.at(fault.what) == kind) continue;
    plan.log.push_back({fault.cause == Cause::unsupported ? LogLevel::info : LogLevel::warn,
                        subject_ + ": " + fault.sentence()});
  }
  for (const auto& [what, kind] : open_) {
    if (!current.contains(what))
      plan.log.push_back({LogLevel::info, subject_ + ": " + what + " no longer fails"});
  }
  open_ = std::move(current);
}

}  // namespace gputally
