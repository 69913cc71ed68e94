#include "collectors/xcode/binary_plist.h"

#include <algorithm>
#include <utility>

#include "collectors/xcode/profile_limits.h"
#include "host/bytes.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

constexpr std::size_t trailer_bytes = 32;

[[noreturn]] void damaged() { refuse("it is truncated or damaged"); }

std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width) {
  const auto value = big_endian(bytes, offset, width);
  if (!value) damaged();
  return *value;
}

std::string_view with_signature(std::string_view bytes) {
  if (!bytes.starts_with("bplist00") || bytes.size() < 8 + trailer_bytes)
    refuse("it is empty, cut short or no binary plist");
  return bytes;
}

}  // namespace

BinaryPlist::BinaryPlist(std::string_view bytes)
    : bytes_(with_signature(bytes)),
      offset_width_(in_trailer(6, 1)),
      reference_width_(in_trailer(7, 1)),
      object_count_(in_trailer(8, 8)),
      offset_table_(in_trailer(24, 8)),
      steps_left_(std::min(max_steps_per_byte * bytes.size(), max_steps)) {
  if (offset_width_ - 1 > 7 || reference_width_ - 1 > 7 || object_count_ > bytes.size() ||
      offset_table_ > bytes.size())
    damaged();
  if (object_count_ > max_plist_objects) refuse("it has over {} objects", max_plist_objects);
}

std::uint64_t BinaryPlist::in_trailer(std::size_t offset, std::size_t width) const {
  return number_at(bytes_, bytes_.size() - trailer_bytes + offset, width);
}

void BinaryPlist::spend(std::size_t steps) const {
  if (steps > steps_left_) refuse("its objects refer to each other too often");
  steps_left_ -= steps;
}

PlistObject BinaryPlist::object(std::uint64_t number) const {
  spend(1);
  if (number >= object_count_) damaged();
  std::size_t at = number_at(bytes_, offset_table_ + number * offset_width_, offset_width_);
  const auto marker = number_at(bytes_, at++, 1);
  const auto kind = static_cast<PlistKind>(marker >> 4U);
  const std::size_t low = marker & 0xFU;
  // A count of 15 or more follows as an integer.
  const auto count = [&]() -> std::size_t {
    if (low < 0xF) return low;
    const std::size_t width = std::size_t{1} << (number_at(bytes_, at++, 1) & 3U);
    return std::min<std::uint64_t>(number_at(bytes_, std::exchange(at, at + width), width),
                                   bytes_.size());
  };
  std::size_t length = 0;
  switch (kind) {
    case PlistKind::integer:
    case PlistKind::real: length = std::size_t{1} << low; break;
    case PlistKind::uid: length = low + 1; break;
    case PlistKind::data:
    case PlistKind::ascii:
    case PlistKind::utf8: length = count(); break;
    case PlistKind::utf16: length = 2 * count(); break;
    case PlistKind::array: length = count() * reference_width_; break;
    case PlistKind::dictionary: length = 2 * count() * reference_width_; break;
    default: break;
  }
  if (length > bytes_.size() - at) damaged();
  return {kind, bytes_.substr(at, length)};
}

PlistObject BinaryPlist::top() const { return object(in_trailer(16, 8)); }

std::size_t BinaryPlist::size(const PlistObject& array) const {
  return array.kind == PlistKind::array ? array.body.size() / reference_width_ : 0;
}

PlistObject BinaryPlist::item(const PlistObject& array, std::size_t index) const {
  return object(number_at(array.body, index * reference_width_, reference_width_));
}

// All the keys come before all the values.
PlistObject BinaryPlist::entry(const PlistObject& dictionary, std::string_view key) const {
  if (dictionary.kind != PlistKind::dictionary) return {};
  const std::size_t count = dictionary.body.size() / reference_width_ / 2;
  for (std::size_t i = 0; i < count; ++i) {
    if (text(item(dictionary, i)) == key) return item(dictionary, count + i);
  }
  return {};
}

std::string_view BinaryPlist::text(const PlistObject& string) const {
  if (string.kind == PlistKind::ascii || string.kind == PlistKind::utf8) return string.body;
  if (string.kind != PlistKind::utf16) return {};
  const auto [known, is_new] = converted_.try_emplace(string.body.data());
  if (is_new) {
    spend(string.body.size());
    known->second = from_utf16(string.body, std::endian::big);
  }
  return known->second;
}

std::uint64_t bits_of(const PlistObject& number) {
  const std::size_t width = std::min<std::size_t>(number.body.size(), 8);
  return number_at(number.body, number.body.size() - width, width);
}

}  // namespace gputally::xcode
