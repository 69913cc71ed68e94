#include "collectors/xcode/counters_export.h"

#include <algorithm>
#include <map>

#include "collectors/xcode/delimited.h"
#include "collectors/xcode/export_cell.h"
#include "collectors/xcode/profile_limits.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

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

bool has_header_words(std::string_view text) {
  const auto start = to_lower(text.substr(0, 4096));
  return contains(start, "encoder label") ||
         (contains(start, "name") &&
          (contains(start, "execution cost") || contains(start, "thumbnails")));
}

// A title may stand above it.
std::optional<Header> find_header(std::string_view text) {
  text = without_bom(text);
  for (std::size_t line = 1; line <= 20 && !text.empty(); ++line) {
    const auto length = std::min(text.find_first_of("\r\n"), text.size());
    for (const char separator :
         std::string_view(has_header_words(text.substr(0, length)) ? "\t,;|" : "")) {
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

struct Column {
  std::size_t position = 0;
  std::string counter;
  std::string_view usual_unit;
  Metric ratio_family = ratio_column;
  std::size_t figures = 0;
  bool is_all_zero = true;
};

constexpr Metric cost_family = "gpu_shader_encoder_cost_ratio";

std::vector<Column> list_columns(const Header& header) {
  std::vector<Column> columns;
  std::map<std::string, int> times_seen;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    const auto name = to_lower(header.names[i]);
    if (describes_the_row(name)) continue;
    Column column{i, std::string(shortened(header.names[i])), implied_unit(name)};
    const int times = ++times_seen[name];
    if (times > 1) column.counter += fmt::format(" ({})", times);
    if (name == "execution cost" && times == 1) column.ratio_family = cost_family;
    if (name.ends_with("occupancy"))
      column.ratio_family = Metric("gpu_shader_encoder_occupancy_ratio");
    if (name.ends_with("limiter")) column.ratio_family = Metric("gpu_shader_encoder_limiter_ratio");
    columns.push_back(std::move(column));
  }
  return columns;
}

// A column is kept for every encoder or for none, so that sums and rankings stay true.
std::size_t keep_most_telling(std::vector<Column>& columns, std::size_t room) {
  const auto rank = [](const Column& column) {
    return std::tuple(column.ratio_family != cost_family, column.is_all_zero,
                      column.ratio_family == ratio_column, !contains(column.usual_unit, "/s"));
  };
  std::stable_sort(columns.begin(), columns.end(),
                   [&](const Column& a, const Column& b) { return rank(a) < rank(b); });
  auto first_out = columns.begin();
  for (; first_out != columns.end() && first_out->figures <= room; ++first_out)
    room -= first_out->figures;
  const auto omitted = std::count_if(first_out, columns.end(),
                                     [](const Column& column) { return column.figures > 0; });
  columns.erase(first_out, columns.end());
  return static_cast<std::size_t>(omitted);
}

std::size_t filled_width(const Cells& cells) {
  return static_cast<std::size_t>(
      std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); })
          .base() -
      cells.begin());
}

// Calls `visit(cells, line)` for each encoder.
template <class Visit>
void for_each_row(const Header& header, Visit visit) {
  const std::size_t width = filled_width(header.names);
  std::string_view rows = header.rows;
  for (std::size_t line = header.line + 1; !rows.empty(); ++line) {
    const bool is_unfinished = rows.find_first_of("\r\n") == std::string_view::npos;
    const Cells cells = take_row(rows, header.separator);
    if (filled_width(cells) == 0 || cells == header.names) continue;
    if (cells.size() < (is_unfinished ? header.names.size() : width) ||
        filled_width(cells) > width) {
      refuse("line {} has {} cells for {} columns; it may be half copied", line, cells.size(),
             header.names.size());
    }
    // Someone's sum.
    if (to_lower(cells[0]) == "total" || to_lower(cells[header.name_column]) == "total") continue;
    visit(cells, line);
  }
}

// Checks every cell, and returns the number of encoders.
std::size_t survey(const Header& header, std::vector<Column>& columns) {
  std::size_t encoders = 0;
  for_each_row(header, [&](const Cells& cells, std::size_t line) {
    if (++encoders > max_export_encoders) refuse("it has over {} encoders", max_export_encoders);
    bool has_figure = false;
    for (Column& column : columns) {
      const auto measure = parse_cell(cells[column.position], column.usual_unit, line);
      if (!measure) continue;
      has_figure = true;
      ++column.figures;
      column.is_all_zero = column.is_all_zero && measure->value == 0;
    }
    if (!has_figure && cells[header.name_column].empty())
      refuse("line {} has neither a name nor a figure; units belong in the cells", line);
  });
  if (encoders == 0) refuse("it has no rows; it may be half copied");
  return encoders;
}

}  // namespace

// One that has lost its Name column counts too, so that it is refused and not passed over.
bool looks_like_export(std::string_view text) {
  const auto first_line = to_lower(text.substr(0, text.find_first_of("\r\n")));
  const auto names = split(first_line, "\t,;|");
  const auto is_counter = [](std::string_view name) { return !implied_unit(name).empty(); };
  return has_header_words(text) || (names.size() > 1 && contains(first_line, "\t") &&
                                    std::any_of(names.begin(), names.end(), is_counter));
}

void read_export(std::string_view text, const std::string& profile, Reading& out) {
  if (contains(text.substr(0, 64), {"\0", 1})) refuse("it is UTF-16 or not text; save it as UTF-8");
  const auto header = find_header(text);
  if (!header) refuse("it has no header with 'Encoder Label', or with 'Name' and 'Execution Cost'");
  auto columns = list_columns(*header);
  const std::size_t encoders = survey(*header, columns);
  constexpr std::size_t of_the_profile = 4;
  const std::size_t omitted =
      keep_most_telling(columns, max_series_per_profile - of_the_profile - encoders);

  std::size_t number = 0;
  for_each_row(*header, [&](const Cells& cells, std::size_t line) {
    const auto encoder = std::to_string(number++);
    out.gauge("gpu_shader_encoder_info", {profile, encoder, shortened(cells[header->name_column])},
              1);
    for (const Column& column : columns) {
      const auto measure = parse_cell(cells[column.position], column.usual_unit, line);
      if (!measure) continue;
      const Metric family = measure->family == ratio_column ? column.ratio_family : measure->family;
      if (family == cost_family) {
        out.gauge(family, {profile, encoder}, measure->value);
      } else {
        out.gauge(family, {profile, encoder, column.counter}, measure->value);
      }
    }
  });
  out.gauge("gpu_shader_profile_info", {profile, "counters_export"}, 1);
  out.gauge("gpu_shader_encoders", {profile}, static_cast<double>(encoders));
  out.gauge("gpu_shader_omitted_columns", {profile}, static_cast<double>(omitted));
}

}  // namespace gputally::xcode
