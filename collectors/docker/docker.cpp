#include "collectors/docker/docker.h"

#include <nlohmann/json.hpp>

namespace gputally::docker {

std::string name_in(std::string_view config) {
  using Json = nlohmann::json;
  const auto is_wanted = [](int depth, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::key) return depth == 1 && value == "Name";
    return depth == 0 || event == Json::parse_event_t::value;
  };
  const Json kept = Json::parse(config, is_wanted, false);
  const auto name = kept.find("Name");
  if (name == kept.end() || !name->is_string()) return {};
  const auto text = name->get<std::string>();
  return text.substr(text.starts_with('/') ? 1 : 0, 255);
}

NameLookup name_lookup(Flags& flags) {
  auto root = std::make_shared<Path>("/var/lib/docker");
  flags.path("path.docker", "Docker's data root, whose files name containers", *root);
  return [root](const std::string& id) -> std::string {
    try {
      return name_in(read_whole(*root / "containers" / id / "config.v2.json", 4));
    } catch (const std::runtime_error&) {
      return {};  // it is another runtime's, or we may not know
    }
  };
}

}  // namespace gputally::docker
