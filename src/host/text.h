// Strict helpers for text that comes from outside. Any thread.
#pragma once

#include <bit>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gputally {

// Removes white space and NUL bytes from both ends.
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);

// The trimmed, non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// What follows `key` and a separator on the first line that starts with them.
std::optional<std::string_view> find_value(std::string_view text, std::string_view key,
                                           std::string_view separators);

// The text up to the separator, which is then dropped from `rest` too.
constexpr std::string_view take_piece(std::string_view& rest, char separator) {
  std::size_t end = 0;  // pieces are short, so a loop beats a call
  while (end < rest.size() && rest[end] != separator) ++end;
  const auto piece = rest.substr(0, end);
  rest.remove_prefix(end < rest.size() ? end + 1 : end);
  return piece;
}

constexpr std::string_view without_bom(std::string_view utf8) {
  return utf8.substr(utf8.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

// With no NUL, so that repair_utf8 would leave it as it is.
constexpr bool is_ascii(std::string_view text) {
  bool holds = true;
  for (const char c : text) holds &= static_cast<signed char>(c) > 0;
  return holds;
}

// Replaces NUL and each byte that is not part of valid UTF-8 with U+FFFD.
std::string repair_utf8(std::string_view text);

// Half a surrogate pair becomes U+FFFD.
std::string from_utf16(std::u16string_view text);
std::string from_utf16(std::string_view bytes, std::endian order);

// For a syntax error in a file of settings: "; ..." naming what an editor would not show, or empty.
std::string_view hint_at_invisible(std::string_view text);

// For a terminal: a name from a driver or a file must not move the cursor, or start a line.
std::string printable(std::string_view text);

// As a JSON string, which is also a logfmt value.
std::string quote(std::string_view text);

// The whole text as a number, or nothing: "12abc" is not 12.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  text = trim(text);
  if (base == 16 && text.starts_with("0x")) text.remove_prefix(2);
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// As parse_integer, for a finite decimal.
std::optional<double> parse_decimal(std::string_view text);

// 3 from ("temp3_input", "temp", "_input").
std::optional<unsigned> number_between(std::string_view name, std::string_view prefix,
                                       std::string_view suffix = "");

}  // namespace gputally
