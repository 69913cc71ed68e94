// Walking /proc at the least cost. Any thread.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/file.h"
#include "host/pid.h"

namespace gputally {

struct ProcessEntry {
  Pid pid;
  std::uint64_t inode;  // of its folder: a new process with an old pid has another
};

struct ProcessList {
  std::vector<ProcessEntry> entries;  // sorted by pid
  // A real /proc keeps each process at its pid plus this, so a listing can start at any pid.
  std::optional<long> offset;
};

ProcessList list_processes(const Path& procfs);
// Those with a pid above `older` and up to `newest`.
std::vector<ProcessEntry> list_processes_between(const Path& procfs, long offset, Pid older,
                                                 Pid newest);

// It changes whenever a process starts or ends.
struct Census {
  unsigned threads = 0;
  Pid newest{};

  bool operator==(const Census&) const = default;
};

std::optional<Census> take_census(const Path& procfs);

struct OpenFile {
  std::string_view descriptor;
  std::string_view target;
  std::string_view folder;  // which has fd and fdinfo: the process's, or a thread's
};

std::error_code for_each_open_file(const Path& procfs, Pid pid,
                                   const std::function<void(const OpenFile&)>& visit);

// The minor number of the character device that the path leads to.
std::optional<unsigned> device_minor(const Path& path, unsigned major_number);

}  // namespace gputally
