#include "sampling/fault_log.h"

#include "host/log.h"

namespace gputally {

void FaultLog::update(const std::vector<Note>& faults) {
  std::map<std::string, Cause> current;
  for (const Note& fault : faults) {
    if (!current.emplace(fault.what, fault.cause).second) continue;
    if (open_.contains(fault.what) && open_.at(fault.what) == fault.cause) continue;
    log_line(fault.cause == Cause::unsupported ? LogLevel::info : LogLevel::warn, "{}: {}",
             subject_, fault.sentence());
  }
  for (const auto& [what, cause] : open_) {
    if (!current.contains(what)) log_line(LogLevel::info, "{}: {} no longer fails", subject_, what);
  }
  open_ = std::move(current);
}

}  // namespace gputally
