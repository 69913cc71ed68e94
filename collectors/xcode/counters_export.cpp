#include "collectors/xcode/counters_export.h"

#include <algorithm>
#include <map>

#include "collectors/xcode/delimited.h"
#include "collectors/xcode/profile_limits.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

constexpr Metric ratio_column = "gpu_shader_encoder_column_ratio";
constexpr Metric bytes_column = "gpu_shader_encoder_column_bytes";
constexpr Metric seconds_column = "gpu_shader_encoder_column_seconds";
constexpr Metric plain_column = "gpu_shader_encoder_column_value";

struct Header {
  Cells names;
  std::size_t name_column = 0;
  char separator = '\t';
  std::size_t line = 0;
  std::string_view rows;
};

bool describes_the_row(std::string_view name) {
  return name.empty() || name == "thumbnails" || name == "name" || name == "index" ||
         name == "debug group" || name.ends_with(" label") || name.ends_with("functionindex");
}

std::optional<std::size_t> find_name_column(const Cells& names) {
  const auto position = [&](std::string_view wanted) {
    return static_cast<std::size_t>(
        std::find_if(names.begin(), names.end(),
                     [&](const auto& name) { return to_lower(name) == wanted; }) -
        names.begin());
  };
  const auto has = [&](std::string_view name) { return position(name) < names.size(); };
  if (has("encoder label")) return position("encoder label");
  if (has("name") && (has("execution cost") || has("thumbnails"))) return position("name");
  return std::nullopt;
}

// A title may stand above it.
std::optional<Header> find_header(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (std::size_t line = 1; line <= 20 && !text.empty(); ++line) {
    const auto length = std::min(text.find_first_of("\r\n"), text.size());
    for (const char separator :
         std::string_view(looks_like_export(text.substr(0, length)) ? "\t,;|" : "")) {
      std::string_view rest = text;
      auto names = take_row(rest, separator);
      if (const auto column = find_name_column(names))
        return Header{std::move(names), *column, separator, line, rest};
    }
    text.remove_prefix(
        std::min(length + (text.substr(length).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return std::nullopt;
}

struct Measure {
  Metric family;
  double value;
};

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

// The comma-separated export leaves the percent sign off these.
bool is_percent_column(std::string_view name) {
  return name == "execution cost" || name.ends_with("occupancy") || name.ends_with("limiter") ||
         name.ends_with("utilization") || name.ends_with("miss rate");
}

std::string_view without_wide_spaces(std::string_view unit) {
  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    if (unit.starts_with(space)) unit.remove_prefix(space.size());
    if (unit.ends_with(space)) unit.remove_suffix(space.size());
  }
  return trim(unit);
}

// Empty for a cell that holds no figure, or one in a unit that we do not know.
std::optional<Measure> parse_cell(std::string_view cell, std::string_view column,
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
  if (unit.empty() && is_percent_column(column)) unit = "%";
  const auto number = parse_grouped(cell.substr(0, length), unit == "%");
  if (!number || unit.find_first_of("0123456789") != std::string_view::npos) refuse_number();
  return with_unit(*number, unit);
}

void report_row(const Header& header, const Cells& cells, std::size_t line,
                std::string_view profile, std::string_view encoder, Reading& out) {
  out.gauge("gpu_shader_encoder_info", {profile, encoder, shortened(cells[header.name_column])}, 1);
  std::map<std::string, int> times_seen;
  for (std::size_t i = 0; i < std::min(cells.size(), header.names.size()); ++i) {
    const auto column = to_lower(header.names[i]);
    if (describes_the_row(column)) continue;
    std::string counter(shortened(header.names[i]));
    if (const int times = ++times_seen[column]; times > 1) counter += fmt::format(" ({})", times);
    auto quantity = parse_cell(cells[i], column, line);
    if (!quantity) continue;
    if (quantity->family == ratio_column && column == "execution cost" && times_seen[column] == 1) {
      out.gauge("gpu_shader_encoder_cost_ratio", {profile, encoder}, quantity->value);
      continue;
    }
    if (quantity->family == ratio_column && column.ends_with("occupancy"))
      quantity->family = Metric("gpu_shader_encoder_occupancy_ratio");
    if (quantity->family == ratio_column && column.ends_with("limiter"))
      quantity->family = Metric("gpu_shader_encoder_limiter_ratio");
    out.gauge(quantity->family, {profile, encoder, counter}, quantity->value);
  }
  check_series(out);
}

std::size_t filled_width(const Cells& cells) {
  return static_cast<std::size_t>(
      std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); })
          .base() -
      cells.begin());
}

}  // namespace

bool looks_like_export(std::string_view text) {
  const auto start = to_lower(text.substr(0, 4096));
  return contains(start, "encoder label") ||
         (contains(start, "name") &&
          (contains(start, "execution cost") || contains(start, "thumbnails")));
}

void read_export(std::string_view text, const std::string& profile, Reading& out) {
  if (contains(text.substr(0, 64), {"\0", 1})) refuse("it is UTF-16 or not text; save it as UTF-8");
  auto header = find_header(text);
  if (!header) refuse("it has no header with 'Encoder Label', or with 'Name' and 'Execution Cost'");
  const std::size_t width = filled_width(header->names);

  std::size_t encoders = 0;
  for (std::size_t line = header->line + 1; !header->rows.empty(); ++line) {
    const bool is_unfinished = header->rows.find_first_of("\r\n") == std::string_view::npos;
    const Cells cells = take_row(header->rows, header->separator);
    if (filled_width(cells) == 0 || cells == header->names) continue;
    if (cells.size() < (is_unfinished ? header->names.size() : width) ||
        filled_width(cells) > width) {
      refuse("line {} has {} cells for {} columns; it may be half copied", line, cells.size(),
             header->names.size());
    }
    if (to_lower(cells[0]) == "total" || to_lower(cells[header->name_column]) == "total")
      continue;  // someone's sum
    const std::size_t series_before = out.gauges.size();
    report_row(*header, cells, line, profile, std::to_string(encoders++), out);
    if (cells[header->name_column].empty() && out.gauges.size() == series_before + 1)
      refuse("line {} has neither a name nor a figure; units belong in the cells", line);
  }
  if (encoders == 0) refuse("it has no rows; it may be half copied");
  out.gauge("gpu_shader_profile_info", {profile, "counters_export"}, 1);
  out.gauge("gpu_shader_encoders", {profile}, static_cast<double>(encoders));
}

}  // namespace gputally::xcode
