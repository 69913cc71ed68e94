// Text in columns, for a terminal of some width.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace gputally {

struct Column {
  enum class Kind { word, number, name };  // a name may be cut, and a number is set right

  std::string_view title;
  Kind kind = Kind::word;
};

struct Cell {
  std::string text;
  std::string_view style;  // as in `styled`
};

using Row = std::vector<Cell>;

// `style` is a terminal's number for it, such as "31" for red; empty for none.
std::string styled(const std::string& text, std::string_view style);

// Made harmless, and cut with a "~" where it is wider.
std::string fitted(std::string_view text, std::size_t width);

// The titles, and a line for each row. A column with no text is left out.
std::vector<std::string> lay_out(std::span<const Column> columns, const std::vector<Row>& rows,
                                 std::size_t width, bool has_colour);

}  // namespace gputally
