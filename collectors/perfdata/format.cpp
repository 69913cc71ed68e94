#include "collectors/perfdata/format.h"

#include <algorithm>

#include "host/bytes.h"

namespace gputally::perfdata {
namespace {

constexpr std::size_t entry_head_bytes = 20;
using ReadNumber = std::optional<std::uint64_t> (*)(std::string_view, std::size_t, std::size_t);

std::optional<Entry> parse_entry(std::string_view bytes, ReadNumber read) {
  const auto name_offset = *read(bytes, 4, 4);
  const auto vector_length = *read(bytes, 8, 4);
  const auto data_offset = *read(bytes, 16, 4);
  const auto name_end = bytes.find('\0', name_offset);
  if (name_offset < entry_head_bytes || name_end == std::string_view::npos ||
      data_offset <= name_end || data_offset > bytes.size()) {
    return std::nullopt;
  }
  const auto unit = static_cast<Unit>(bytes[14]);
  if (unit < Unit::none || unit > Unit::hertz || bytes[15] < 1 || bytes[15] > 3)
    return std::nullopt;

  Entry entry{bytes.substr(name_offset, name_end - name_offset), unit, bytes[15] == 2};
  if (bytes[12] == 'J' && vector_length == 0) {
    const auto bits = read(bytes, data_offset, 8);
    if (!bits) return std::nullopt;
    entry.number = static_cast<std::int64_t>(*bits);
  } else if (bytes[12] == 'B') {
    if (vector_length > bytes.size() - data_offset) return std::nullopt;
    entry.text = bytes.substr(data_offset, vector_length);
    entry.text = entry.text.substr(0, entry.text.find('\0'));
  }
  return entry;
}

}  // namespace

std::optional<Counters> Counters::parse(std::string_view bytes) {
  if (bytes.size() < prologue_bytes || !bytes.starts_with("\xCA\xFE\xC0\xC0") || bytes[5] != 2 ||
      bytes[7] == 0)
    return std::nullopt;
  const ReadNumber read = bytes[4] == 0 ? big_endian : little_endian;
  Counters counters;
  counters.has_overflowed_ = read(bytes, 12, 4) != 0U;
  std::size_t offset = std::max<std::size_t>(*read(bytes, 24, 4), prologue_bytes);
  counters.entries_.reserve(256);
  for (auto left = *read(bytes, 28, 4); left > 0; --left) {
    const auto length = read(bytes, offset, 4).value_or(0);
    const auto entry = length >= entry_head_bytes && length <= bytes.size() - offset
                           ? parse_entry(bytes.substr(offset, length), read)
                           : std::nullopt;
    if (!entry) break;
    counters.entries_.push_back(*entry);
    offset += length;
  }
  counters.ticks_per_second_ = counters.number("sun.os.hrt.frequency");
  return counters;
}

const Entry* Counters::find(std::string_view name) const {
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.name == name; });
  return found == entries_.end() ? nullptr : &*found;
}

std::optional<double> Counters::number(std::string_view name) const {
  const Entry* entry = find(name);
  return entry != nullptr && entry->number ? std::optional(static_cast<double>(*entry->number))
                                           : std::nullopt;
}

std::string_view Counters::text(std::string_view name) const {
  const Entry* entry = find(name);
  return entry == nullptr ? "" : entry->text;
}

std::optional<double> Counters::to_seconds(std::optional<double> ticks) const {
  return ticks && ticks_per_second_ > 0 ? std::optional(*ticks / *ticks_per_second_) : std::nullopt;
}

}  // namespace gputally::perfdata
