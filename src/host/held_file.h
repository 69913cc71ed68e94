// A file that is read again and again. Keeping it open makes each read several times cheaper.
// One thread at a time.
#pragma once

#include "host/file.h"

namespace gputally {

class HeldFile {
 public:
  HeldFile() = default;
  explicit HeldFile(const Path& path) : path_(path.native()) {}

  Contents read();

 private:
  Path::string_type path_;
  Descriptor descriptor_;
};

}  // namespace gputally
