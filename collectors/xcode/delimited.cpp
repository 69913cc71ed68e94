#include "collectors/xcode/delimited.h"

#include <utility>

#include "collectors/xcode/profile_limits.h"
#include "host/text.h"

namespace gputally::xcode {

Cells take_row(std::string_view& text, char separator) {
  constexpr std::size_t most_cells = 4096;
  Cells cells;
  std::string cell;
  bool is_quoted = false;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '"' && is_quoted && text.starts_with('"')) {
      cell += c;
      text.remove_prefix(1);
    } else if (c == '"' && (is_quoted || trim(cell).empty())) {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c != separator && c != '\n' && c != '\r')) {
      cell += c;
    } else if (c == separator) {
      cells.emplace_back(trim(std::exchange(cell, {})));
      if (cells.size() > most_cells) refuse("it has over {} columns", most_cells);
    } else {
      if (c == '\r' && text.starts_with('\n')) text.remove_prefix(1);
      break;
    }
  }
  if (is_quoted) refuse("it ends inside a quoted cell");
  cells.emplace_back(trim(cell));
  return cells;
}

}  // namespace gputally::xcode
