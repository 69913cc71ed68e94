#include "workloads/program_name.h"

#include <algorithm>

namespace gputally {
namespace {

constexpr std::size_t short_name_bytes = 15;
constexpr std::size_t longest_name = 128;

std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

// A program that writes its title puts its arguments after the name, in many ways.
std::string_view first_word(std::string_view title) {
  title = title.substr(0, std::min(title.find_first_of(" \t\r\n="), title.find(":/")));
  const auto bracket = title.find_first_of("[({<'\"", 1);
  title = file_name(title.substr(0, bracket));
  title = title.substr(0, title.find_first_of(",;?@"));
  // One colon begins a detail, as in "worker:token". Two are part of a name, as in "ray::IDLE".
  for (auto colon = title.find(':'); colon != std::string_view::npos;
       colon = title.find(':', colon + 2)) {
    if (!title.substr(colon).starts_with("::")) return title.substr(0, colon);
  }
  return title;
}

std::string_view choose_name(std::string_view short_name, const std::vector<std::string>& arguments,
                             std::string_view executable) {
  const auto is_same = [&](std::string_view name) {
    return !name.empty() && name.substr(0, short_name_bytes) == short_name;
  };
  if (executable.ends_with(" (deleted)")) executable.remove_suffix(10);
  if (is_same(file_name(executable))) return file_name(executable);
  if (arguments.empty()) return executable.empty() ? first_word(short_name) : file_name(executable);

  const std::string_view title = arguments.front();
  if (!executable.empty() && title.starts_with("/proc/self/exe")) return file_name(executable);
  if (is_same(first_word(title))) return first_word(title);
  // A script comes after its interpreter, and perhaps one option.
  for (std::size_t i = 1; i < std::min<std::size_t>(arguments.size(), 3); ++i) {
    const auto script = first_word(file_name(arguments[i]));
    if (is_same(script)) return script;
  }
  // These paths may have spaces.
  if (title.ends_with(".exe") && title.substr(1).starts_with(":\\") && is_same(file_name(title)))
    return file_name(title);
  if (!executable.empty() && title.starts_with(executable)) return file_name(executable);
  if (title.starts_with('/') && title.ends_with("/" + std::string(short_name)))
    return first_word(short_name);
  return first_word(title).empty() ? file_name(executable) : first_word(title);
}

}  // namespace

std::string program_name(std::string_view short_name, const std::vector<std::string>& arguments,
                         std::string_view executable) {
  return std::string(choose_name(short_name, arguments, executable).substr(0, longest_name));
}

}  // namespace gputally
