// Strict reading of YAML, as Go's yaml.v2 does it. These throw YAML::Exception, with the line.
#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"

namespace gputally {

using Field = const YAML::Node&;

[[noreturn]] void reject(Field field, const std::string& why);

// Null is empty, here and below.
std::string text_of(Field field);
std::vector<YAML::Node> items_of(Field list);
bool truth_of(Field field);

void for_each_entry(Field map, const std::function<void(Field key, Field value)>& take);

// A key with no value is skipped. An unknown one is refused, since it may be meant to protect.
void read_keys(Field map, const std::map<std::string, std::function<void(Field)>>& readers);

template <class Value>
Value choose(Field field, const std::map<std::string, Value>& choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (to_lower(name) == to_lower(text_of(field))) return value;
    names.push_back(name);
  }
  reject(field,
         fmt::format("'{}' is not known; here only {}", text_of(field), fmt::join(names, ", ")));
}

}  // namespace gputally
