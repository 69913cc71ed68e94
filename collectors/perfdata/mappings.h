// The PerfData files that a Linux process has mapped. Any thread.
#pragma once

#include "collectors/perfdata/mapped_file.h"

namespace gputally::perfdata {

// What a process's memory map shows.
struct Mappings {
  struct File {
    std::string path;  // as the process knows it
    std::uint64_t inode;
    std::string addresses;
    bool is_deleted;
  };

  bool is_jvm = false;
  std::vector<File> files;
};

// `own_pid` is the process's pid in its own namespace; a file that is named for another is its
// parent's, or a neighbour's that it is reading.
Mappings parse_mappings(std::string_view maps, std::string_view own_pid);

// Follows no link. Throws std::runtime_error with the cause.
std::shared_ptr<const MappedFile> open_mapped(const Path& process, const Mappings::File& file,
                                              unsigned owner_uid);

}  // namespace gputally::perfdata
