#include "outputs/summary/figures.h"

#include <fmt/format.h>

namespace gputally::figure {

std::string whole(std::optional<double> value, std::string_view unit) {
  return value ? fmt::format("{:.0f} {}", *value, unit) : "-";
}

std::string percent(std::optional<double> ratio) {
  return whole(ratio ? std::optional(*ratio * 100) : std::nullopt, "%");
}

std::string bytes(std::optional<double> count) {
  if (count >= 0x1p30) return fmt::format("{:.1f} GiB", *count / 0x1p30);
  return whole(count ? std::optional(*count / 0x1p20) : std::nullopt, "MiB");
}

std::string bytes_of(std::optional<double> used, std::optional<double> size) {
  if (!used || !size) return bytes(used);
  if (*size < 0x1p30) return fmt::format("{:.0f}/{}", *used / 0x1p20, bytes(size));
  return fmt::format("{:.1f}/{}", *used / 0x1p30, bytes(size));
}

std::string watts_of(std::optional<double> watts, std::optional<double> limit) {
  return watts && limit ? fmt::format("{:.0f}/{}", *watts, whole(limit, "W")) : whole(watts, "W");
}

}  // namespace gputally::figure
