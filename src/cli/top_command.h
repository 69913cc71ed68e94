#pragma once

#include "cli/options.h"

namespace gputally {

// "gputally top". It ends the program, without waiting for a thread that may be stuck.
[[noreturn]] void top(const Options& options, const Collectors& collectors);

}  // namespace gputally
