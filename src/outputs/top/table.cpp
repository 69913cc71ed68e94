#include "outputs/top/table.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

// fmt pads by the places that text takes on a terminal, where some characters take two.
std::size_t width_of(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return text.size() + text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

// The widest names give way first.
void squeeze(std::span<const Column> columns, std::vector<std::size_t>& widths, std::size_t room) {
  constexpr std::size_t narrowest = 4;
  for (auto all = std::accumulate(widths.begin(), widths.end(), std::size_t{0}); all > room;
       --all) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].kind == Column::Kind::name && widths[i] > (widest ? *widest : narrowest))
        widest = &widths[i];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

}  // namespace

std::string styled(const std::string& text, std::string_view style) {
  return style.empty() ? text : fmt::format("\x1b[{}m{}\x1b[m", style, text);
}

std::string fitted(std::string_view text, std::size_t width) {
  std::string line = printable(text);
  if (width_of(line) <= width) return line;
  const auto is_inside_character = [&](std::size_t at) { return (line[at] & 0xC0) == 0x80; };
  std::size_t end = std::min(line.size() - 1, 4 * width);
  while (end > 0 && (is_inside_character(end) || width_of({line.data(), end}) >= width)) --end;
  return line.substr(0, end) + "~";
}

std::vector<std::string> lay_out(std::span<const Column> columns, const std::vector<Row>& rows,
                                 std::size_t width, bool has_colour) {
  Row titles;
  std::vector<std::size_t> widths(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    titles.push_back({std::string(columns[i].title), "1"});
    for (const Row& row : rows) widths[i] = std::max(widths[i], width_of(printable(row[i].text)));
    if (widths[i] > 0) widths[i] = std::max(widths[i], columns[i].title.size());
  }
  const auto gaps = static_cast<std::size_t>(
      std::count_if(widths.begin() + 1, widths.end(), [](std::size_t one) { return one > 0; }));
  const std::size_t gap = std::accumulate(widths.begin(), widths.end(), 2 * gaps) <= width ? 2 : 1;
  squeeze(columns, widths, width - std::min(width, gap * gaps));

  const auto line_of = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text = fitted(row[i].text, widths[i]);
      const std::size_t padding = widths[i] - width_of(text);
      const std::size_t before = columns[i].kind == Column::Kind::number ? padding : 0;
      line.append(before, ' ').append(styled(text, has_colour ? row[i].style : ""));
      line.append(padding - before + gap, ' ');
    }
    return line.substr(0, line.find_last_not_of(' ') + 1);
  };
  std::vector<std::string> lines{line_of(titles)};
  std::transform(rows.begin(), rows.end(), std::back_inserter(lines), line_of);
  return lines;
}

}  // namespace gputally
