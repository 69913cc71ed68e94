// Publishes a program's counters in HotSpot's PerfData format, for gputally to export.
// Every function may be called on any thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gputally::perfdata {

enum class Units : std::uint8_t {
  none = 1,
  bytes = 2,
  ticks = 3,
  events = 4,
  string = 5,
  hertz = 6
};
enum class Variability : std::uint8_t { constant = 1, monotonic = 2, variable = 3 };

// Handles are cheap to copy, and last as long as their Region.
class Long {
 public:
  void set(std::int64_t value) const {
    std::atomic_ref(*value_).store(value, std::memory_order_relaxed);
  }
  void add(std::int64_t amount) const {
    std::atomic_ref(*value_).fetch_add(amount, std::memory_order_relaxed);
  }

 private:
  friend class Region;
  explicit Long(std::int64_t* value) : value_(value) {}

  std::int64_t* value_;
};

class ByteArray {
 public:
  // Cut to the capacity. Unlike a Long's, this update is not atomic.
  void set(std::string_view bytes) const;

 private:
  friend class Region;
  ByteArray(char* bytes, std::size_t capacity) : bytes_(bytes), capacity_(capacity) {}

  char* bytes_;
  std::size_t capacity_;
};

// A file in /tmp/gputally_<uid> that only its user can read. It is removed on destruction or at
// exit; one that a killed process left is removed when that user's next Region is made.
class Region {
 public:
  // From 4 KiB to 2 MiB; a counter takes about 40 bytes more than its name.
  // Throws std::system_error or std::invalid_argument.
  explicit Region(std::size_t bytes = 32768);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Both throw std::invalid_argument for a name that is empty or taken, or units that do not
  // suit the type, and std::length_error when the region is full.
  Long create_long(std::string_view name, Units units, Variability variability,
                   std::int64_t value = 0);
  ByteArray create_byte_array(std::string_view name, Units units, Variability variability,
                              std::string_view value, std::size_t capacity);

  const std::string& path() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The clock for counters in Units::ticks.
std::int64_t high_res_counter();
constexpr std::int64_t high_res_frequency() { return 1'000'000'000; }

}  // namespace gputally::perfdata
