#pragma once

#include "cli/options.h"

namespace gputally {

// "gputally run". It ends the program as the command ended. Call it before `tune_process`.
[[noreturn]] void run_and_report(const Options& options, const Collectors& collectors);

}  // namespace gputally
