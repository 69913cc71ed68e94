#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/file.h"
#include "host/process.h"
#include "host/text.h"

namespace gputally {
namespace {

std::optional<double> pages_to_bytes(std::string_view pages) {
  const auto count = parse_decimal(pages);
  if (!count) return std::nullopt;
  return *count * static_cast<double>(::sysconf(_SC_PAGESIZE));
}

std::optional<double> count_descriptors() {
  struct stat folder {};
  if (::stat("/proc/self/fd", &folder) != 0) return std::nullopt;
  if (folder.st_size > 0) return static_cast<double>(folder.st_size);  // Linux 6.2 and later
  return static_cast<double>(list_names("/proc/self/fd").size()) - 1;  // less the listing's own
}

}  // namespace

void add_memory_and_descriptors(ProcessUsage& usage) {
  usage.open_descriptors = count_descriptors();
  const auto statm = read_text("/proc/self/statm");
  if (const auto pages = split(statm, " "); pages.size() >= 2) {
    usage.virtual_bytes = pages_to_bytes(pages[0]);
    usage.resident_bytes = pages_to_bytes(pages[1]);
  }
}

std::string own_executable() { return "/proc/self/exe"; }

void tune_process() {
  raise_descriptor_limit();
  // Growing the descriptor table later, with threads running, waits out an RCU grace period.
  const Descriptor reserve(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 1000));
#ifdef __GLIBC__
  // glibc would give mostly idle threads up to eight heaps per core.
  ::mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): no other thread exists yet
#endif
}

}  // namespace gputally
