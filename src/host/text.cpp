#include "host/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>

#include "host/bytes.h"

namespace gputally {
namespace {

// Bytes in the valid character that starts the text, or 0.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  if (lead < 0xC0 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < length) return 0;

  std::uint32_t point = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80) return 0;
    point = point << 6U | (byte & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point < smallest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

bool is_blank(char c) { return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  pieces.reserve(16);
  while (!text.empty()) {
    const auto end =
        separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + 1);
  }
  return pieces;
}

std::optional<std::string_view> find_value(std::string_view text, std::string_view key,
                                           std::string_view separators) {
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const auto rest = text.substr(at + key.size());
    const bool starts_line = at == 0 || text[at - 1] == '\n';
    if (starts_line && !rest.empty() && contains(separators, rest.substr(0, 1))) {
      return trim(rest.substr(1, rest.find('\n') - 1));
    }
  }
  return std::nullopt;
}

std::string repair_utf8(std::string_view text) {
  std::string repaired;
  repaired.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    repaired += length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return repaired;
}

std::string from_utf16(std::u16string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char32_t point = text[i];
    if (point >> 10U == 0x36 && i + 1 < text.size() && text[i + 1] >> 10U == 0x37)
      point = 0x10000 + ((point & 0x3FFU) << 10U | (text[++i] & 0x3FFU));
    if (point >> 11U == 0x1B) point = 0xFFFD;
    constexpr std::array<char32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
    unsigned more = 0;
    for (const char32_t least : {0x80U, 0x800U, 0x10000U}) more += point >= least ? 1 : 0;
    bytes += static_cast<char>(leads.at(more) | point >> 6 * more);
    while (more-- > 0) bytes += static_cast<char>(0x80U | (point >> 6 * more & 0x3FU));
  }
  return bytes;
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  const auto unit_at = order == std::endian::big ? big_endian : little_endian;
  std::u16string units;
  while (const auto unit = unit_at(bytes, 2 * units.size(), 2))
    units += static_cast<char16_t>(*unit);
  return from_utf16(units);
}

std::string_view hint_at_invisible(std::string_view text) {
  if (contains(text, "\xC2\xA0")) return "; the file holds a no-break space";
  if (contains(text, "\r") && !contains(text, "\r\n"))
    return "; its lines end in CR, not in LF or CRLF";
  return {};
}

std::string printable(std::string_view text) {
  std::string line = repair_utf8(text);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    const bool is_c1 = byte == 0xC2 && static_cast<unsigned char>(line[i + 1]) < 0xA0;
    if (byte < ' ' || byte == 0x7F || is_c1) line.replace(i, is_c1 ? 2 : 1, "?");
  }
  return line;
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : repair_utf8(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (const auto byte = static_cast<unsigned char>(c); byte < 0x20 || byte == 0x7F) {
      quoted += fmt::format("\\u{:04x}", byte);
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

// Apple's library has no from_chars for doubles.
std::optional<double> parse_decimal(std::string_view text) {
  if (const auto whole = parse_integer<std::int32_t>(text)) return *whole;  // much cheaper
  const std::string digits(trim(text));
  if (digits.empty() || digits.find_first_not_of("0123456789+-.eE") != std::string::npos)
    return std::nullopt;
  char* stop = nullptr;
  const double value = std::strtod(digits.c_str(), &stop);
  return *stop == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<unsigned> number_between(std::string_view name, std::string_view prefix,
                                       std::string_view suffix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  if (!name.ends_with(suffix)) return std::nullopt;
  name.remove_suffix(suffix.size());
  return parse_integer<unsigned>(name);
}

}  // namespace gputally
