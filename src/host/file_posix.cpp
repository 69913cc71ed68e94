#include <fcntl.h>
#include <unistd.h>

#include "host/file.h"

namespace gputally {

Descriptor open_to_read(const char* path) {
  return Descriptor(::open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
}

std::ptrdiff_t read_from_start(const Descriptor& file, std::span<char> buffer) {
  return ::pread(file.get(), buffer.data(), buffer.size(), 0);
}

bool is_present(const Path& path) { return ::access(path.c_str(), F_OK) == 0; }

}  // namespace gputally
