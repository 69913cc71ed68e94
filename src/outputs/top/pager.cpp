#include "outputs/top/pager.h"

#include <fmt/format.h>

#include "outputs/top/table.h"

namespace gputally {
namespace {

constexpr std::string_view escape_key = "\x1b";
constexpr std::string_view control_c = "\x03";

// An arrow or the like is an escape, "[" or "O", some digits and one more character.
std::string_view take_key(std::string_view& keys) {
  std::size_t length = 1;
  if (keys.starts_with("\x1b[") || keys.starts_with("\x1bO"))
    length = std::min(keys.find_first_not_of("0123456789;", 2), keys.size() - 1) + 1;
  const auto key = keys.substr(0, length);
  keys.remove_prefix(length);
  return key;
}

}  // namespace

void Pager::edit_filter(std::string_view key) {
  std::string& filter = selection_.filter;
  first_line_ = 0;
  if (key == escape_key) filter.clear();
  if (key == escape_key || key == "\n" || key == "\r") {
    is_typing_ = false;
  } else if (key == "\x7f" || key == "\b") {
    while (!filter.empty() && (filter.back() & 0xC0) == 0x80) filter.pop_back();
    if (!filter.empty()) filter.pop_back();
  } else if (static_cast<unsigned char>(key[0]) >= ' ' && filter.size() < 200) {
    filter += key;
  }
}

void Pager::scroll(std::string_view key) {
  if (key.size() > 2) key.remove_prefix(2);
  if (key == "A") --first_line_;
  if (key == "B") ++first_line_;
  if (key == "5~") first_line_ -= page_lines_;
  if (key == "6~" || key == " ") first_line_ += page_lines_;
  if (key == "H" || key == "1~") first_line_ = 0;
  if (key == "F" || key == "4~") first_line_ = 1 << 24;
}

bool Pager::press(std::string_view keys) {
  while (!keys.empty()) {
    const auto key = take_key(keys);
    const auto* sort = std::find_if(sort_key_names.begin(), sort_key_names.end(),
                                    [&](auto title) { return title.starts_with(key); });
    if (key == control_c || (!is_typing_ && key == "q")) return false;
    if (is_typing_ || key == escape_key) {
      edit_filter(key);
    } else if (key == "/") {
      is_typing_ = true;
    } else if (key == "r") {
      selection_.is_reversed = !selection_.is_reversed;
    } else if (sort != sort_key_names.end()) {
      selection_.sort = static_cast<SortKey>(sort - sort_key_names.begin());
      selection_.is_reversed = false;
    } else if (key.size() > 2 || key == " ") {
      scroll(key);
    }
  }
  return true;
}

std::string Pager::frame(const std::vector<std::string>& lines, TerminalSize size,
                         bool has_colour) {
  page_lines_ = std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(size.rows) - 1, 1);
  const std::ptrdiff_t last_start = std::max<std::ptrdiff_t>(std::ssize(lines) - page_lines_, 0);
  first_line_ = std::clamp<std::ptrdiff_t>(first_line_, 0, last_start);
  std::string text = "\x1b[H";
  for (auto line = first_line_; line < first_line_ + page_lines_; ++line) {
    text += "\x1b[2K";
    if (line < std::ssize(lines)) text += lines[static_cast<std::size_t>(line)];
    text += "\r\n";
  }
  const std::string& filter = selection_.filter;
  auto help = fmt::format("q quit  / filter{}  r reverse  by {} (l m w g p u n)",
                          filter.empty() ? "" : ": " + filter,
                          sort_key_names.at(static_cast<std::size_t>(selection_.sort)));
  if (first_line_ < last_start) help += fmt::format("  {} more below", last_start - first_line_);
  if (is_typing_) help = fmt::format("Filter (Enter keeps it, Esc clears it): {}_", filter);
  return text + "\x1b[2K" + styled(fitted(help, size.columns), has_colour ? "7" : "");
}

}  // namespace gputally
