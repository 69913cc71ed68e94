#include "sampling/fault_log.h"

#include <spdlog/spdlog.h>

namespace gputally {

void FaultLog::update(const std::vector<Note>& faults) {
  std::map<std::string, Cause> current;
  for (const auto& [what, cause, detail] : faults) {
    if (!current.emplace(what, cause).second) continue;
    if (open_.contains(what) && open_.at(what) == cause) continue;
    spdlog::log(cause == Cause::unsupported ? spdlog::level::info : spdlog::level::warn,
                "{}: cannot read {} ({}): {}", subject_, what, cause_name(cause), detail);
  }
  for (const auto& [what, cause] : open_) {
    if (!current.contains(what)) spdlog::info("{}: {} no longer fails", subject_, what);
  }
  open_ = std::move(current);
}

}  // namespace gputally
