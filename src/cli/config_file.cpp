#include "cli/config_file.h"

#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "host/text.h"

namespace gputally {
namespace {

std::string place_of(const Path& file, const toml::source_region& source) {
  return fmt::format("{}:{}", file.string(), source.begin.line);
}

std::string as_text(const toml::node& node) {
  if (node.is_string()) return node.as_string()->get();
  std::ostringstream text;
  text << toml::node_view(node);
  return text.str();
}

// NOLINTNEXTLINE(misc-no-recursion): toml++ bounds the depth
void flatten(const toml::table& table, const std::string& prefix, const Path& file,
             std::vector<Setting>& settings) {
  for (const auto& [name, node] : table) {
    Setting setting{prefix + std::string(name.str()), {}, place_of(file, node.source())};
    if (const auto* inner = node.as_table()) {
      flatten(*inner, setting.key + ".", file, settings);
      continue;
    }
    if (const auto* array = node.as_array()) {
      for (const auto& element : *array) setting.values.push_back(as_text(element));
    } else {
      setting.values.push_back(as_text(node));
    }
    settings.push_back(std::move(setting));
  }
}

}  // namespace

std::vector<Setting> read_config_file(const Path& file) {
  std::vector<Setting> settings;
  const std::string text = read_text_file(file);
  try {
    flatten(toml::parse(text), "", file, settings);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(fmt::format("{}: {}{}", place_of(file, error.source()),
                                         error.description(), hint_at_invisible(text)));
  }
  return settings;
}

}  // namespace gputally
