#include "outputs/status/html.h"

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::html {

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : repair_utf8(text)) {
    if (contains("&<>\"'", {&c, 1})) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string percent(std::optional<double> ratio) {
  return whole(ratio ? std::optional(*ratio * 100) : std::nullopt, "%");
}

std::string bytes(std::optional<double> count) {
  if (count >= 0x1p30) return fmt::format("{:.1f}&nbsp;GiB", *count / 0x1p30);
  return whole(count ? std::optional(*count / 0x1p20) : std::nullopt, "MiB");
}

std::string whole(std::optional<double> value, std::string_view unit) {
  return value ? fmt::format("{:.0f}&nbsp;{}", *value, unit) : "&ndash;";
}

}  // namespace gputally::html
