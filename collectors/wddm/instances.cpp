#include "collectors/wddm/instances.h"

#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::wddm {
namespace {

// Drivers name engines freely: "High Priority 3D", "Compute_1", "Video Codec 0".
std::string_view engine_kind(std::string_view type) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kinds{
      {{"3d", engine::render},
       {"graphics", engine::render},
       {"compute", engine::compute},
       {"cuda", engine::compute},
       {"copy", engine::copy},
       {"decode", engine::decode},
       {"encode", engine::encode},
       {"codec", engine::video},
       {"processing", engine::enhance}}};
  for (const auto& [word, kind] : kinds) {
    if (contains(type, word)) return kind;
  }
  return "other";
}

// Takes `prefix` and a number off the front.
std::optional<U32> take_number(std::string_view& text, std::string_view prefix, int base = 10) {
  if (!text.starts_with(prefix)) return std::nullopt;
  text.remove_prefix(prefix.size());
  const auto digits = text.substr(0, text.find_first_of("_#"));
  text.remove_prefix(std::min(digits.size() + 1, text.size()));
  return parse_integer<U32>(digits, base);
}

}  // namespace

std::optional<Instance> parse_instance(std::string_view name) {
  const std::string lower = to_lower(name);
  std::string_view rest = lower;
  Instance instance;
  if (const auto pid = take_number(rest, "pid_")) instance.pid = Pid{*pid};
  const auto high = take_number(rest, "luid_", 16);
  const auto low = take_number(rest, "", 16);
  const auto physical = take_number(rest, "phys_");
  if (!high || !low || !physical) return std::nullopt;
  instance.luid = {*low, *high};
  instance.physical = *physical;
  instance.node = take_number(rest, "eng_");
  instance.engine = engine_kind(rest);
  return instance;
}

}  // namespace gputally::wddm
