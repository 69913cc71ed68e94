#include "collectors/drm/dpm_table.h"

#include "host/text.h"

namespace gputally::drm {
namespace {

std::optional<double> number_before(std::string_view row, std::string_view unit) {
  const auto colon = row.find(':');
  const auto end = row.find(unit);
  if (end == std::string_view::npos || colon > end) return std::nullopt;
  return parse_decimal(row.substr(colon + 1, end - colon - 1));
}

// Several rows can be starred. They count only if they agree.
template <class Value, class Parse>
Value starred(const std::vector<std::string_view>& rows, Parse parse) {
  std::optional<Value> agreed;
  for (const auto row : rows) {
    if (!row.ends_with('*')) continue;
    if (agreed && *agreed != parse(row)) return {};
    agreed.emplace(parse(row));
  }
  return agreed.value_or(Value{});
}

std::optional<double> row_hertz(std::string_view row) {
  const auto megahertz = number_before(row, "mhz");
  if (!megahertz) return std::nullopt;
  return *megahertz * 1e6;
}

Link row_link(std::string_view row) {
  std::optional<double> width;
  for (const auto word : split(row, " ,*")) {
    if (const auto lanes = number_between(word, "x")) width = *lanes;
  }
  return make_link(number_before(row, "gt/s"), width);
}

}  // namespace

ClockTable parse_clock_table(std::string_view text) {
  const auto lower = to_lower(text);
  const auto rows = split(lower, "\n");
  if (rows.empty()) return {};
  ClockTable table{.starred_hertz = starred<std::optional<double>>(rows, row_hertz),
                   .max_hertz = row_hertz(rows.back())};
  if (rows[0].starts_with("s:") && rows[0].ends_with('*'))
    table.deep_sleep_hertz = row_hertz(rows[0]);
  return table;
}

Link parse_link_table(std::string_view text) {
  const auto lower = to_lower(text);
  return starred<Link>(split(lower, "\n"), row_link);
}

}  // namespace gputally::drm
