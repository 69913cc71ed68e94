#include <array>

#include "host/bsd_process.h"
#include "workloads/process_namer.h"

namespace gputally {

bool is_running(const Path& /*procfs*/, Pid pid) { return bsd_process(pid).has_value(); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): on Linux it needs procfs
std::string ProcessNamer::whole_name(Pid pid, const std::string& short_name) const {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  if (::proc_pidpath(static_cast<int>(pid), path.data(), path.size()) <= 0) return short_name;
  return Path(path.data()).filename().string();
}

// NOLINTNEXTLINE(readability-make-member-function-const): on Linux it remembers names
std::optional<Description> ProcessNamer::describe(Pid pid, Instant /*now*/) {
  const auto info = bsd_process(pid);
  if (!info) return std::nullopt;
  Description process = unknown(pid);
  process.workload.process = info->pbi_comm;
  process.start_time = info->pbi_start_tvsec * 1'000'000 + info->pbi_start_tvusec;
  if (settings_.user_label) process.workload.user = user_name(info->pbi_uid);
  return process;
}

}  // namespace gputally
