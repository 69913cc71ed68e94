#include "flags/flags.h"

#include <algorithm>

#include <fmt/format.h>

#include "flags/duration.h"
#include "host/text.h"

namespace gputally {

void Flags::text(std::string name, std::string type, std::string help, std::string& target) {
  add({std::move(name), std::move(type), std::move(help), target,
       [&target](const std::string& value) { target = value; }});
}

void Flags::path(std::string name, std::string help, Path& target) {
  add({std::move(name), "PATH", std::move(help), target.string(),
       [&target](const std::string& value) { target = to_path(value); }});
  flags_.back().must_exist = true;
}

void Flags::count(std::string name, std::string help, std::size_t& target, std::size_t most) {
  add({std::move(name), "COUNT", std::move(help), std::to_string(target),
       [&target, most](const std::string& value) {
         const auto number = parse_integer<std::size_t>(value);
         if (!number || *number > most)
           throw std::invalid_argument(
               fmt::format("'{}' is not a number from 0 to {}", value, most));
         target = *number;
       }});
}

void Flags::toggle(std::string name, std::string help, bool& target) {
  add({std::move(name), "", std::move(help), target ? "on" : "",
       [&target](const std::string& value) { target = value == "true"; }});
}

void Flags::duration(std::string name, std::string help, Seconds& target, Seconds shortest,
                     Seconds longest) {
  add({std::move(name), "DURATION", std::move(help), fmt::format("{:g}s", target.count()),
       [&target, shortest, longest](const std::string& value) {
         target = parse_duration(value, shortest, longest);
       }});
}

void Flags::set(const std::string& name, const std::string& value) {
  const auto flag = std::find_if(flags_.begin(), flags_.end(),
                                 [&](const Flag& other) { return other.name == name; });
  if (flag == flags_.end()) throw std::invalid_argument("there is no " + name);
  flag->take(value);
  given_.emplace_back(name, value);
}

}  // namespace gputally
