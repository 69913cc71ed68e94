// Files that are read again and again. Keeping one open makes each read several times cheaper.
// One thread at a time.
#pragma once

#include <cstdint>
#include <map>

#include "host/file.h"

namespace gputally {

// Notices that held files may have been replaced, as they can be in a copy of sysfs.
class FolderWatch {
 public:
  // Call it before each round of reads.
  void look();

 private:
  friend class HeldFile;

  bool add(const Path& folder);

  std::map<Path, bool> is_watched_;  // since the last change
  std::uint64_t changes_ = 0;
};

class HeldFile {
 public:
  HeldFile() = default;
  explicit HeldFile(const Path& path) : path_(path.native()) {}

  // Always with the same watch.
  Contents read(FolderWatch& watch);

 private:
  Path::string_type path_;
  Descriptor descriptor_;
  std::uint64_t opened_at_change_ = 0;
};

}  // namespace gputally
