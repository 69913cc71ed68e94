#include "collectors/perfdata/mapped_file.h"

#include <sys/stat.h>

#include "collectors/perfdata/format.h"

namespace gputally::perfdata {

MappedFile::MappedFile(Descriptor descriptor, const std::string& name)
    : descriptor_(std::move(descriptor)) {
  struct stat status {};
  if (::fstat(descriptor_.get(), &status) != 0) throw std::system_error(last_error(), name);
  inode_ = status.st_ino;
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ < prologue_bytes || size_ > max_file_bytes)
    throw std::runtime_error(name + " is not of 32 B to 2 MiB");
}

std::string_view MappedFile::read(std::vector<std::uint64_t>& buffer) const {
  constexpr std::size_t cache_line = 64;
  buffer.resize(std::max(buffer.size(), (size_ + cache_line) / 8 + 1));
  void* start = buffer.data();
  std::size_t room = 8 * buffer.size();
  std::align(cache_line, size_, start, room);
  const auto length = read_from_start(descriptor_, {static_cast<char*>(start), size_});
  return {static_cast<const char*>(start), length < 0 ? 0 : static_cast<std::size_t>(length)};
}

}  // namespace gputally::perfdata
