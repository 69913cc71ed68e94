// Apple's binary property list, read in place. An object is decoded only when it is asked for, so
// sharing and cycles cost no memory. One thread at a time. Methods throw std::runtime_error.
// https://github.com/apple-oss-distributions/CF/blob/main/CFBinaryPList.c describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace gputally::xcode {

// The high half of an object's first byte.
enum class PlistKind {
  none = 0x0,
  integer = 0x1,
  real = 0x2,
  data = 0x4,
  ascii = 0x5,
  utf16 = 0x6,
  utf8 = 0x7,
  uid = 0x8,
  array = 0xA,
  dictionary = 0xD
};

struct PlistObject {
  PlistKind kind = PlistKind::none;
  std::string_view body;  // a number, characters, bytes or references
};

class BinaryPlist {
 public:
  // The bytes must outlive it.
  explicit BinaryPlist(std::string_view bytes);

  PlistObject top() const;
  // Of an array; 0 for anything else.
  std::size_t size(const PlistObject& array) const;
  PlistObject item(const PlistObject& array, std::size_t index) const;
  // These give nothing for an object of another kind.
  PlistObject entry(const PlistObject& dictionary, std::string_view key) const;
  std::string_view text(const PlistObject& string) const;

 private:
  std::uint64_t in_trailer(std::size_t offset, std::size_t width) const;
  PlistObject object(std::uint64_t number) const;
  void spend(std::size_t steps) const;

  std::string_view bytes_;
  std::size_t offset_width_;
  std::size_t reference_width_;
  std::uint64_t object_count_;
  std::uint64_t offset_table_;
  mutable std::map<const char*, std::string> converted_;  // from UTF-16
  // Objects are shared, so a few of them can stand for endless work.
  mutable std::size_t steps_left_;
};

// The last 8 bytes of an integer's, a real's or a UID's body.
std::uint64_t bits_of(const PlistObject& number);

}  // namespace gputally::xcode
