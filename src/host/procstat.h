// What /proc says about one process. Any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/file.h"
#include "host/pid.h"

namespace gputally {

// A field that the file lacks is zero.
struct ProcessStat {
  std::string short_name;  // at most 15 bytes, which the process may set
  Pid parent{};
  unsigned flags = 0;
  std::uint64_t start_time = 0;  // in ticks since boot
  std::uint64_t stack_start = 0;
};

// Each is empty for a process that is gone or hidden.
std::optional<ProcessStat> read_stat(const Path& procfs, Pid pid);
std::optional<unsigned> read_uid(const Path& procfs, Pid pid);
// As many as one page holds. They may be secret, and a process may write anything over them.
std::vector<std::string> read_arguments(const Path& procfs, Pid pid);

}  // namespace gputally
