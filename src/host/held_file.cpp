#include "host/held_file.h"

#include <sys/stat.h>

#include "host/process.h"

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
  // After a driver is bound again, only a new one works. A high number means that few are left.
  static const int most_held = descriptor_limit() / 2;
  if (contents.error || descriptor_.get() >= most_held) descriptor_ = {};
  return contents;
}

}  // namespace gputally
