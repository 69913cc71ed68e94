// Tells when a path may have come to mean another file. Any thread.
#pragma once

#include <cstdint>

#include "host/file.h"

namespace gputally {

// Returns whether each later replacement of one of the folder's files will be counted.
bool watch_for_replacements(const Path& folder);

// Rises after a change in any folder that the process watches.
std::uint64_t count_replacements();

}  // namespace gputally
