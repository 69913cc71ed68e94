// Files that are read again and again. Keeping one open makes each read several times cheaper.
// One thread at a time.
#pragma once

#include <cstdint>

#include "host/file.h"

namespace gputally {

// Notices that held files may have been replaced, as they can be in a copy of sysfs. A look at a
// folder costs far less than one at each of its files.
class FolderWatch {
 public:
  // Call it before each round of reads.
  void look();

 private:
  friend class HeldFile;

  void add(const Path& folder);

  std::vector<std::pair<Path, std::filesystem::file_time_type>> folders_;
  std::uint64_t version_ = 0;
  bool had_changed_ = false;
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
  std::uint64_t version_ = 0;
};

}  // namespace gputally
