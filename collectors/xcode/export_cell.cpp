#include "collectors/xcode/export_cell.h"

#include <algorithm>
#include <map>

#include "collectors/xcode/profile_limits.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

constexpr Metric bytes_column = "gpu_shader_encoder_column_bytes";
constexpr Metric seconds_column = "gpu_shader_encoder_column_seconds";
constexpr Metric plain_column = "gpu_shader_encoder_column_value";

// Commas may only group thousands. "3,520%" is 3.52 % from a European Mac, and must not be 3520 %.
std::optional<double> parse_grouped(std::string_view digits, bool is_percent) {
  const auto point = std::min(digits.find('.'), digits.size());
  std::string plain;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (digits[i] != ',') {
      plain += digits[i];
    } else if (i > point || (point - i) % 4 != 0 || digits[0] == '0' ||
               (is_percent && point == digits.size())) {
      return std::nullopt;
    }
  }
  return parse_decimal(plain);
}

std::optional<Measure> with_unit(double number, std::string_view unit) {
  static const std::map<std::string_view, double> bytes{
      {"B", 1},        {"byte", 1}, {"bytes", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
      {"TiB", 0x1p40}, {"kB", 1e3}, {"KB", 1e3},  {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12}};
  static const std::map<std::string_view, double> per_second{{"s", 1},    {"ms", 1e3}, {"us", 1e6},
                                                             {"µs", 1e6}, {"μs", 1e6}, {"ns", 1e9}};
  if (unit.empty()) return Measure{plain_column, number};
  if (unit == "%") return Measure{ratio_column, number / 100};
  if (per_second.contains(unit)) return Measure{seconds_column, number / per_second.at(unit)};
  if (bytes.contains(unit)) return Measure{bytes_column, number * bytes.at(unit)};
  const auto size = bytes.find(unit.substr(0, unit.size() - 2));
  if (!unit.ends_with("/s") || size == bytes.end()) return std::nullopt;
  return Measure{"gpu_shader_encoder_column_bytes_per_second", number * size->second};
}

std::string_view without_wide_spaces(std::string_view unit) {
  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    if (unit.starts_with(space)) unit.remove_prefix(space.size());
    if (unit.ends_with(space)) unit.remove_suffix(space.size());
  }
  return trim(unit);
}

}  // namespace

// As the tab-separated export of the same capture states them.
std::string_view implied_unit(std::string_view column) {
  constexpr auto percent_endings = std::to_array<std::string_view>({"execution cost",
                                                                    "occupancy",
                                                                    "limiter",
                                                                    "utilization",
                                                                    "miss rate",
                                                                    "eviction rate",
                                                                    "residency",
                                                                    "manager target",
                                                                    "l1 read accesses",
                                                                    "l1 write accesses",
                                                                    "float instructions",
                                                                    "half instructions",
                                                                    "conditional instructions",
                                                                    "complex instructions",
                                                                    "sampler calls",
                                                                    "texture samples",
                                                                    " pixels stored",
                                                                    "processing",
                                                                    "thread reads",
                                                                    "thread writes",
                                                                    "test fails",
                                                                    "unit active",
                                                                    "vertices reused",
                                                                    "tile intersections",
                                                                    "inefficiency",
                                                                    "primitives clipped",
                                                                    "primitives rendered"});
  if (column.ends_with("bandwidth")) return "GiB/s";
  if (contains(column, "bytes")) return "bytes";
  const bool is_percent = column.starts_with("primitives culled") ||
                          std::any_of(percent_endings.begin(), percent_endings.end(),
                                      [&](std::string_view end) { return column.ends_with(end); });
  return is_percent ? "%" : "";
}

std::optional<Measure> parse_cell(std::string_view cell, std::string_view usual_unit,
                                  std::size_t line) {
  const auto refuse_number = [&] {
    refuse("line {}: '{}' is not a number such as 1,234.5; export it with English number formats",
           line, shortened(cell));
  };
  if (cell >= "０" && cell < "：") refuse_number();  // full-width digits
  if (cell.empty() || cell[0] < '0' || cell[0] > '9') return std::nullopt;
  auto length = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
  if (const auto next = to_lower(cell.substr(length, 2)); next == "e+" || next == "e-") {
    length = std::min(cell.find_first_not_of("0123456789", length + 2), cell.size());
  }
  auto unit = without_wide_spaces(trim(cell.substr(length)));
  if (unit.empty()) unit = usual_unit;
  const auto number = parse_grouped(cell.substr(0, length), unit == "%");
  if (!number || unit.find_first_of("0123456789") != std::string_view::npos) refuse_number();
  return with_unit(*number, unit);
}

}  // namespace gputally::xcode
