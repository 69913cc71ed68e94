#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "host/process.h"

namespace gputally {

ProcessUsage process_usage() {
  ProcessUsage usage{.open_descriptors = count_descriptors()};
  add_memory(usage);
  if (timespec cpu{}; ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu) == 0) {
    usage.cpu_seconds = static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) / 1e9;
  }
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0)
    usage.max_descriptors = static_cast<double>(limit.rlim_cur);
  return usage;
}

int descriptor_limit() { return ::getdtablesize(); }

bool wait_for_room_in_stderr(std::chrono::milliseconds patience) {
  pollfd stream{.fd = STDERR_FILENO, .events = POLLOUT};
  return ::poll(&stream, 1, static_cast<int>(patience.count())) != 0;
}

// Each GPU holds some 40 sensor files open, and the usual soft limit is 1024, or 256 on macOS.
void raise_descriptor_limit() {
  constexpr rlim_t most_on_macos = 10240;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, most_on_macos));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace gputally
