// Reading the small files and folders of sysfs and procfs. An I/O error throws only where stated.
// An object belongs to one thread at a time.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace gputally {

using Path = std::filesystem::path;

// On Windows, Path's own constructor would not take the text as UTF-8.
inline Path to_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

// Where the host's trees are mounted.
struct Roots {
  Path sysfs = "/sys";
  Path procfs = "/proc";
  Path devfs = "/dev";
  Path logs = "/var/log";
};

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_ = -1;
};

inline constexpr std::size_t page_bytes = 4096;  // all that a sysfs attribute can hold

struct Contents {
  std::string bytes;  // the first page
  std::error_code error;
};

Contents read_page(const Path& path);
Contents read_page(const Descriptor& file);

std::error_code last_error();

// Both leave the cause of a failure in last_error().
Descriptor open_to_read(const Path::value_type* path);
std::ptrdiff_t read_from_start(const Descriptor& file, std::span<char> buffer);

// Throws std::system_error where the error is ours and not the file's: no descriptor is left.
// Taking it for "no such file" would give a GPU without sensors, or one without clients.
void throw_if_exhausted(std::error_code error);

// The trimmed contents; empty when unreadable. It throws if exhausted, as do the next one and the
// listings that return no error.
std::string read_text(const Path& path);

// As read_text, for a file that may be longer: a line that the limit cut short is left out.
std::string read_lines(const Path& path);

// Throws std::system_error with the cause, or std::runtime_error for a file over `max_mib`.
std::string read_whole(const Path& path, std::size_t max_mib);

// A file of settings, of at most 1 MiB, as UTF-8. Throws std::runtime_error, naming it.
std::string read_text_file(const Path& path);

// Sorted; empty when unreadable.
std::vector<std::string> list_names(const Path& folder, std::error_code& error);
std::vector<std::string> list_names(const Path& folder);

// Each N for which the folder has an entry <prefix>N<suffix>, in numeric order.
std::vector<unsigned> list_numbered(const Path& folder, std::string_view prefix,
                                    std::string_view suffix = "");

// The entries that are named for a PCI address, in order.
std::vector<std::string> list_addresses(const Path& folder);

bool is_present(const Path& path);

// With every link followed; empty when the path leads nowhere.
Path real_path(const Path& path);

}  // namespace gputally
