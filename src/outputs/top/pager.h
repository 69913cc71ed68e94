// What top's keys do, and the screen that results. One thread at a time.
#pragma once

#include "host/terminal.h"
#include "outputs/top/listing.h"

namespace gputally {

class Pager {
 public:
  explicit Pager(Selection selection) : selection_(std::move(selection)) {}

  // Takes the bytes that were typed. Returns false when it is time to quit.
  bool press(std::string_view keys);
  // The codes and text that draw a listing over the last one, with a line of help below.
  std::string frame(const std::vector<std::string>& lines, TerminalSize size, bool has_colour);

  const Selection& selection() const { return selection_; }

 private:
  void edit_filter(std::string_view key);
  void scroll(std::string_view key);

  Selection selection_;
  bool is_typing_ = false;
  std::ptrdiff_t first_line_ = 0;
  std::ptrdiff_t page_lines_ = 1;
};

}  // namespace gputally
