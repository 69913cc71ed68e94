// Only Linux has sysfs files to hold.

#include "host/replacements.h"

namespace gputally {

bool watch_for_replacements(const Path& /*folder*/) { return false; }

std::uint64_t count_replacements() { return 0; }

}  // namespace gputally
