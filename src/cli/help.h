// The texts of --help and --help-all.
#pragma once

#include <span>

#include "flags/flags.h"

namespace gputally {

struct CommandHelp {
  std::string name;
  std::string help;
  std::vector<Flag> flags;  // its own
};

// The commands, the common flags and an example, on one screen.
std::string short_help(std::span<const CommandHelp> commands, std::span<const Flag> flags);
std::string full_help(std::span<const CommandHelp> commands, std::span<const Flag> flags);
std::string command_help(const CommandHelp& command);

}  // namespace gputally
