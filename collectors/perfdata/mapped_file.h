// A PerfData file that a live process has mapped. We only ever read it: it is never mapped, locked
// or removed. One thread at a time may read.
#pragma once

#include <memory>

#include "workloads/process_namer.h"

namespace gputally::perfdata {

class MappedFile {
 public:
  // Throws std::runtime_error, with `name`, for a size that PerfData cannot have.
  MappedFile(Descriptor descriptor, const std::string& name);

  std::uint64_t inode() const { return inode_; }
  // The view is into `buffer`, whose alignment keeps a value from being read in two halves.
  std::string_view read(std::vector<std::uint64_t>& buffer) const;

 private:
  Descriptor descriptor_;
  std::uint64_t inode_ = 0;
  std::size_t size_ = 0;
};

}  // namespace gputally::perfdata
