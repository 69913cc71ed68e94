#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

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

}  // namespace

std::optional<double> count_descriptors() {
  struct stat folder {};
  static const Descriptor held = open_to_read("/proc/self/fd");
  if (::fstat(held.get(), &folder) != 0) return std::nullopt;
  if (folder.st_size > 0) return static_cast<double>(folder.st_size);  // Linux 6.2 and later
  std::error_code error;
  const auto names = list_names("/proc/self/fd", error);
  if (error) return std::nullopt;
  return static_cast<double>(names.size()) - 1;  // less the listing's own
}

void add_memory(ProcessUsage& usage) {
  static const Descriptor file = open_to_read("/proc/self/statm");
  std::array<char, 128> buffer{};
  read_from_start(file, std::span(buffer).first(buffer.size() - 1));
  std::string_view statm = buffer.data();
  usage.virtual_bytes = pages_to_bytes(take_piece(statm, ' '));
  usage.resident_bytes = pages_to_bytes(take_piece(statm, ' '));
}

std::string own_executable() { return "/proc/self/exe"; }

void give_back_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

void tune_process() {
  raise_descriptor_limit();
  // Our threads then preempt neither the workloads nor each other when they wake.
  if (const sched_param none{}; ::sched_getscheduler(0) == SCHED_OTHER)
    ::sched_setscheduler(0, SCHED_BATCH, &none);
  // Growing the descriptor table later, with threads running, waits out an RCU grace period.
  const Descriptor reserve(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 1000));
#ifdef __GLIBC__
  // glibc would give mostly idle threads up to eight heaps per core, and malloc_trim() gives back
  // the free end of only the first.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread exists yet
  ::mallopt(M_ARENA_MAX, 1);
  // It would also hand each page's buffers back to the kernel, only to fault them in again.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
#endif
}

}  // namespace gputally
