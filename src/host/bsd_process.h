// A process as macOS describes it. Any thread.
#pragma once

#include <libproc.h>

#include <optional>

#include "host/pid.h"

namespace gputally {

// Empty for one that has ended, or another user's unless we are root.
inline std::optional<proc_bsdinfo> bsd_process(Pid pid) {
  proc_bsdinfo info{};
  if (::proc_pidinfo(static_cast<int>(pid), PROC_PIDTBSDINFO, 0, &info, sizeof info) != sizeof info)
    return std::nullopt;
  return info;
}

}  // namespace gputally
