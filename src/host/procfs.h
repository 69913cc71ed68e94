// Walking /proc at the least cost. Any thread.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/time.h"
#include "host/workload.h"

namespace gputally {

struct ProcessEntry {
  Pid pid;
  std::uint64_t inode;  // of its folder: a new process with an old pid has another
};

struct ProcessList {
  Path procfs;
  Instant time;
  std::string census;
  std::vector<ProcessEntry> entries;
};

// The list that follows `previous`. Listing is dear, so it may be one that another search has just
// made, or the same again while no process has started or ended.
std::shared_ptr<const ProcessList> list_processes(const Path& procfs, Instant now,
                                                  const ProcessList* previous);

struct OpenFile {
  std::string_view descriptor;
  std::string_view target;
};

std::error_code for_each_open_file(const Path& procfs, Pid pid,
                                   const std::function<void(const OpenFile&)>& visit);

// The minor number of the character device that the path leads to.
std::optional<unsigned> device_minor(const Path& path, unsigned major_number);

}  // namespace gputally
