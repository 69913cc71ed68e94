// HotSpot's PerfData, version 2. The file's owner controls every byte. Any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace gputally::perfdata {

inline constexpr std::size_t prologue_bytes = 32;
inline constexpr std::size_t max_file_bytes = 2U << 20U;

enum class Unit : std::uint8_t { none = 1, bytes, ticks, events, string, hertz };

// The views are into the bytes that were parsed.
struct Entry {
  std::string_view name;
  Unit unit;
  bool is_monotonic;
  std::optional<std::int64_t> number;
  std::string_view text;
};

class Counters {
 public:
  // Empty for a file of another format, or one that is not ready. It ends at the first bad entry,
  // which may be one that is being added.
  static std::optional<Counters> parse(std::string_view bytes);

  const std::vector<Entry>& entries() const { return entries_; }
  bool has_overflowed() const { return has_overflowed_; }

  // The first of a name counts: an application may add a name that the JVM has.
  std::optional<double> number(std::string_view name) const;
  std::string_view text(std::string_view name) const;
  std::optional<double> to_seconds(std::optional<double> ticks) const;

 private:
  const Entry* find(std::string_view name) const;

  std::vector<Entry> entries_;
  bool has_overflowed_ = false;
  std::optional<double> ticks_per_second_;
};

}  // namespace gputally::perfdata
