// The program as a helper process. Main thread only.
#pragma once

#include <span>

#include "helper/messages.h"

namespace gputally {

bool is_helper(std::span<const char* const> arguments);

// What the collectors can do for a helper, once they have the parent's flags. Both may throw.
struct HelperWork {
  std::function<std::unique_ptr<Source>(const Briefing&)> make_source;
  std::function<std::string(const Briefing&)> run_task;
};

// It ends when the parent does, or kills it.
[[noreturn]] void run_helper(std::span<const char* const> arguments, const HelperWork& work);

}  // namespace gputally
