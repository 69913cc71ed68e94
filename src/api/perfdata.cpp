#include "gputally/perfdata.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstring>
#include <mutex>
#include <set>
#include <stdexcept>

#include "region_file.h"

namespace gputally::perfdata {

struct Prologue {
  std::array<std::uint8_t, 4> magic{0xCA, 0xFE, 0xC0, 0xC0};
  std::uint8_t is_little_endian = std::endian::native == std::endian::little ? 1 : 0;
  std::uint8_t major = 2, minor = 0, is_accessible = 1;
  std::uint32_t used = 32, overflow = 0;
  std::int64_t modified_at = 0;
  std::uint32_t first_entry = 32, entries = 0;
};

struct EntryHead {
  std::uint32_t length, name_offset, vector_length;
  char type;
  std::uint8_t flags;
  Units units;
  Variability variability;
  std::uint32_t data_offset;
};
static_assert(sizeof(Prologue) == 32 && sizeof(EntryHead) == 20);

namespace {

std::size_t aligned(std::size_t size) { return (size + 7) / 8 * 8; }

std::size_t checked_size(std::size_t bytes) {
  if (bytes < 4096 || bytes > 2U << 20U)
    throw std::invalid_argument("a region takes 4 KiB to 2 MiB");
  return bytes;
}

}  // namespace

struct Region::State {
  explicit State(std::size_t bytes)
      : file(checked_size(bytes)), prologue(*new (file.bytes().data()) Prologue) {}

  // The entry is whole before the count admits it. Returns where its value is.
  char* append(std::string_view name, EntryHead head, std::string_view value, std::size_t room) {
    if (name.empty() || name.find('\0') != std::string_view::npos)
      throw std::invalid_argument("a counter needs a name");
    const std::lock_guard lock(mutex);
    if (names.contains(name))
      throw std::invalid_argument("the counter " + std::string(name) + " exists already");
    const std::size_t data_offset = aligned(sizeof head + name.size() + 1);
    const std::size_t free = file.bytes().size() - prologue.used;
    if (room > free || data_offset + aligned(room) > free)
      throw std::length_error("no room for the counter " + std::string(name));
    names.emplace(name);

    head.flags = 1;  // "supported": jstat hides the others
    head.name_offset = sizeof head;
    head.data_offset = static_cast<std::uint32_t>(data_offset);
    head.length = static_cast<std::uint32_t>(data_offset + aligned(room));
    char* entry = file.bytes().data() + prologue.used;
    std::memcpy(entry, &head, sizeof head);
    name.copy(entry + sizeof head, name.size());
    value.copy(entry + data_offset, value.size());
    prologue.used += head.length;
    prologue.modified_at = high_res_counter();
    std::atomic_ref(prologue.entries).fetch_add(1, std::memory_order_release);
    return entry + data_offset;
  }

  RegionFile file;
  Prologue& prologue;
  std::mutex mutex;
  std::set<std::string, std::less<>> names;
};

Region::Region(std::size_t bytes) : state_(std::make_unique<State>(bytes)) {
  create_long("sun.os.hrt.frequency", Units::hertz, Variability::constant, high_res_frequency());
}

Region::~Region() = default;

const std::string& Region::path() const { return state_->file.path(); }

Long Region::create_long(std::string_view name, Units units, Variability variability,
                         std::int64_t value) {
  if (units == Units::string) throw std::invalid_argument("a long cannot have Units::string");
  char* place = state_->append(name, {.type = 'J', .units = units, .variability = variability},
                               {reinterpret_cast<const char*>(&value), sizeof value}, sizeof value);
  return Long(reinterpret_cast<std::int64_t*>(place));
}

ByteArray Region::create_byte_array(std::string_view name, Units units, Variability variability,
                                    std::string_view value, std::size_t capacity) {
  if (units != Units::string || variability == Variability::monotonic) {
    throw std::invalid_argument("a byte array has Units::string, and is not monotonic");
  }
  const std::size_t room = std::max(capacity, capacity + 1);  // for the NUL
  const EntryHead head{.vector_length = static_cast<std::uint32_t>(room),
                       .type = 'B',
                       .units = units,
                       .variability = variability};
  return {state_->append(name, head, value.substr(0, capacity), room), capacity};
}

void ByteArray::set(std::string_view bytes) const {
  for (std::size_t i = 0; i < capacity_; ++i) {
    std::atomic_ref(bytes_[i]).store(i < bytes.size() ? bytes[i] : '\0', std::memory_order_relaxed);
  }
}

std::int64_t high_res_counter() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace gputally::perfdata
