#include "host/held_file.h"

#include <sys/stat.h>

namespace gputally {

Contents HeldFile::read() {
  // A deleted file would give its last value for ever.
  struct stat status {};
  if (!descriptor_ || ::fstat(descriptor_.get(), &status) != 0 || status.st_nlink == 0) {
    descriptor_ = {};
    descriptor_ = open_to_read(path_.c_str());
    if (!descriptor_) return {.error = last_error()};
  }
  Contents contents = read_page(descriptor_);
  if (contents.error) descriptor_ = {};  // after a driver is bound again, only a new one works
  return contents;
}

}  // namespace gputally
