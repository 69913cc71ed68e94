#include "cli/help.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

constexpr std::string_view usage =
    R"(gputally measures GPUs: who held them, who used them, and whether they are well.

Usage: gputally [COMMAND] [FLAGS]
With no command, it serves /metrics for Prometheus, and a status page.
)";

constexpr std::string_view more_help =
    "\n\"gputally COMMAND --help\" lists a command's own flags, and --help-all the rest.\n";

struct FlagGroup {
  std::string_view title;
  std::string_view prefixes;  // of its flags' names; empty for all that are left
  std::string_view common;    // the names that the short help has
};

constexpr auto flag_groups = std::to_array<FlagGroup>({
    {"Serving", "web.", "web.listen-address web.config.file"},
    {"What is measured", "demo sample. workloads. health.",
     "demo sample.interval workloads.pid-label workloads.user-label health.expected-gpus"},
    {"Settings and the log", "config. log.", "config.file log.level"},
    {"Collectors, each of which --no-collector.NAME turns off", "collector.", ""},
    {"Where the host's files are", "path.", ""},
    {"Single collectors", "", ""},
});

// The text is wrapped at 80 columns, beside the term or below a long one.
std::string entry(std::string_view term, std::string_view text, std::size_t indent) {
  std::string lines = fmt::format("  {}", term);
  std::size_t column = lines.size() + 2 > indent ? 80 : lines.size();
  for (const std::string_view word : split(text, " ")) {
    if (column + 1 + word.size() > 80) {
      lines += '\n';
      column = 0;
    }
    const std::size_t spaces = column < indent ? indent - column : 1;
    lines.append(spaces, ' ').append(word);
    column += spaces + word.size();
  }
  return lines + "\n";
}

std::string flag_entry(const Flag& flag) {
  const auto term = fmt::format("--{}{}{}", flag.name, flag.type.empty() ? "" : "=", flag.type);
  const bool shows_default = !flag.default_text.empty() && flag.default_text != "0";
  return entry(term, flag.help + (shows_default ? " (default: " + flag.default_text + ")" : ""),
               34);
}

const FlagGroup& group_of(const Flag& flag) {
  return *std::find_if(flag_groups.begin(), flag_groups.end(), [&](const FlagGroup& group) {
    const auto prefixes = split(group.prefixes, " ");
    return prefixes.empty() || std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) {
             return flag.name.starts_with(prefix);
           });
  });
}

std::string flags_in_groups(std::span<const Flag> flags, bool is_full) {
  std::string text;
  for (const FlagGroup& group : flag_groups) {
    const auto common = split(group.common, " ");
    if (is_full || !common.empty()) text += fmt::format("\n{}:\n", group.title);
    for (const Flag& flag : flags) {
      const bool is_common = std::find(common.begin(), common.end(), flag.name) != common.end();
      if (&group_of(flag) == &group && (is_full || is_common)) text += flag_entry(flag);
    }
  }
  return text;
}

std::string command_list(std::span<const CommandHelp> commands) {
  std::string text = "\nCommands:\n";
  for (const CommandHelp& command : commands) text += entry(command.name, command.help, 16);
  return text;
}

std::string own_flags(const CommandHelp& command) {
  std::string text = command.flags.empty() ? "" : fmt::format("\nFlags of {}:\n", command.name);
  for (const Flag& flag : command.flags) text += flag_entry(flag);
  return text;
}

}  // namespace

std::string short_help(std::span<const CommandHelp> commands, std::span<const Flag> flags) {
  return fmt::format(R"({}{}{}
Examples:
  gputally --web.listen-address=:10478    Serve on every interface
  gputally top --demo                     Watch a simulated machine
  gputally run -- python3 train.py        Measure one run
{})",
                     usage, command_list(commands), flags_in_groups(flags, false), more_help);
}

std::string full_help(std::span<const CommandHelp> commands, std::span<const Flag> flags) {
  std::string text = std::string(usage) + command_list(commands);
  for (const CommandHelp& command : commands) text += own_flags(command);
  return text + flags_in_groups(flags, true) + R"(
A flag with no value is turned off as in --no-workloads.enabled. Each flag in
these groups is also a variable, such as GPUTALLY_SAMPLE_INTERVAL, and a key of
the configuration file. --version prints the version.
)";
}

std::string command_help(const CommandHelp& command) {
  return fmt::format(
      "Usage: gputally {} [FLAGS]{}\n{}{}\n\"gputally --help-all\" lists the flags that all "
      "commands take.\n",
      command.name, command.name == "run" ? " -- COMMAND [ARGUMENTS]" : "",
      entry("", command.help, 4), own_flags(command));
}

}  // namespace gputally
