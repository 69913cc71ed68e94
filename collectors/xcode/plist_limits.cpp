#include "collectors/xcode/plist_limits.h"

#include <utility>

#include "collectors/xcode/profile_limits.h"
#include "host/bytes.h"

namespace gputally::xcode {
namespace {

constexpr std::size_t trailer_bytes = 32;

// Walks the plist as libplist would, but only counts.
class PlistWalk {
 public:
  explicit PlistWalk(std::string_view bytes)
      : bytes_(bytes),
        offset_width_(in_trailer(6, 1)),
        reference_width_(in_trailer(7, 1)),
        object_count_(in_trailer(8, 8)),
        offset_table_(in_trailer(24, 8)) {
    if (offset_width_ - 1 > 7 || reference_width_ - 1 > 7 || object_count_ > bytes.size() ||
        offset_table_ > bytes.size())
      damaged();
  }

  void run() { visit(in_trailer(16, 8), 0); }

 private:
  [[noreturn]] static void damaged() { refuse("it is truncated or damaged"); }

  std::uint64_t number(std::size_t offset, std::size_t width) const {
    const auto value = big_endian(bytes_, offset, width);
    if (!value) damaged();
    return *value;
  }
  std::uint64_t in_trailer(std::size_t offset, std::size_t width) const {
    return number(bytes_.size() - trailer_bytes + offset, width);
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
  void visit(std::uint64_t object, std::size_t depth) {
    if (depth > max_plist_depth) refuse("it is cyclic, or nested over {} deep", max_plist_depth);
    if (++visits_ > max_plist_objects) refuse("it has over {} objects", max_plist_objects);
    if (object >= object_count_) damaged();
    std::size_t at = number(offset_table_ + object * offset_width_, offset_width_);
    const auto marker = number(at++, 1);
    const auto kind = marker >> 4U;
    const bool is_container = kind >= 0xA && kind <= 0xD;
    if (!is_container && (kind < 4 || kind > 7)) return;  // 4 to 7 are data and strings

    std::uint64_t length = marker & 0xFU;
    if (length == 0xF) {
      const std::size_t width = std::size_t{1} << (number(at++, 1) & 3U);
      length = number(std::exchange(at, at + width), width);
    }
    if (length > bytes_.size()) damaged();
    if (!is_container) {
      copied_ += length;
      if (copied_ > max_stream_data_mib << 20U)
        refuse("it unpacks to over {} MiB", max_stream_data_mib);
      return;
    }
    const auto references = kind == 0xD ? 2 * length : length;
    for (std::uint64_t i = 0; i < references; ++i)
      visit(number(at + i * reference_width_, reference_width_), depth + 1);
  }

  std::string_view bytes_;
  std::size_t offset_width_;
  std::size_t reference_width_;
  std::uint64_t object_count_;
  std::uint64_t offset_table_;
  std::size_t visits_ = 0;
  std::uint64_t copied_ = 0;
};

}  // namespace

void check_plist_limits(std::string_view bytes) {
  if (!bytes.starts_with("bplist00") || bytes.size() < 8 + trailer_bytes)
    refuse("it is empty, cut short or no binary plist");
  PlistWalk(bytes).run();
}

}  // namespace gputally::xcode
