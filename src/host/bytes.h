// Bounds-checked reads of binary data from outside. Any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gputally {

// An unsigned number of 1 to 8 bytes; empty when it does not lie wholly inside `bytes`.
constexpr std::optional<std::uint64_t> little_endian(std::string_view bytes, std::size_t offset,
                                                     std::size_t width) {
  if (offset > bytes.size() || width > bytes.size() - offset) return std::nullopt;
  std::uint64_t value = 0;
  for (std::size_t i = width; i > 0; --i) {
    value = value << 8U | static_cast<unsigned char>(bytes[offset + i - 1]);
  }
  return value;
}

constexpr std::optional<std::uint64_t> big_endian(std::string_view bytes, std::size_t offset,
                                                  std::size_t width) {
  if (offset > bytes.size() || width > bytes.size() - offset) return std::nullopt;
  std::uint64_t value = 0;
  for (const char byte : bytes.substr(offset, width))
    value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace gputally
