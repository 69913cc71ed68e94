// The mapped, private file behind a PerfData region.
#pragma once

#include <span>
#include <string>

namespace gputally::perfdata {

class RegionFile {
 public:
  // Throws std::system_error.
  explicit RegionFile(std::size_t bytes);
  RegionFile(const RegionFile&) = delete;
  RegionFile& operator=(const RegionFile&) = delete;
  ~RegionFile();

  const std::string& path() const { return path_; }
  std::span<char> bytes() const { return bytes_; }

 private:
  std::string path_;
  std::span<char> bytes_;
};

}  // namespace gputally::perfdata
