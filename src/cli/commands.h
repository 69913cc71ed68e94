// What each command does. Main thread only.
#pragma once

#include "cli/options.h"

namespace gputally {

// Throws when it cannot start. Ends the process itself where a thread is stuck in a driver.
void carry_out(const Options& options, const Collectors& collectors);

// Throws when standard output cannot take it.
void print(std::string_view text);

}  // namespace gputally
