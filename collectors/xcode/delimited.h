// Text in rows and cells, quoted as spreadsheets quote it. Any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gputally::xcode {

using Cells = std::vector<std::string>;

// Takes one row off the text, with its cells trimmed. Throws std::runtime_error for an open quote.
Cells take_row(std::string_view& text, char separator);

}  // namespace gputally::xcode
