#include "tests/fakes/intel_kernel.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace gputally::test {
namespace {

IntelKernel* kernel = nullptr;

template <class Value>
Value get(const char* bytes, std::size_t offset) {
  Value value{};
  std::memcpy(&value, bytes + offset, sizeof value);
  return value;
}

template <class Value>
void put(char* bytes, std::size_t offset, Value value) {
  std::memcpy(bytes + offset, &value, sizeof value);
}

int fail(int error) {
  errno = error;
  return -1;
}

void write_count(const IntelKernel::Event& event) {
  std::array<std::uint64_t, 32> copies{};
  copies.fill(kernel->counts.at(event.config) - event.count_at_opening);
  if (::pwrite(event.file.get(), copies.data(), sizeof copies, 0) < 0) std::abort();
  ::lseek(event.file.get(), 0, SEEK_SET);
}

int open_event(const perf_event_attr& attributes) {
  if (kernel->perf_errno != 0) return fail(kernel->perf_errno);
  if (attributes.type != kernel->pmu_type || !kernel->counts.contains(attributes.config)) {
    return fail(ENOENT);
  }
  std::string name = std::filesystem::temp_directory_path() / "event.XXXXXX";
  Descriptor file(::mkstemp(name.data()));
  ::unlink(name.c_str());
  const int given = ::dup(file.get());
  kernel->events.push_back(
      {attributes.config, kernel->counts[attributes.config], std::move(file), given});
  write_count(kernel->events.back());
  return given;
}

// The length is at `length_at` of the request, and the reply's address at 16.
int answer_query(char* request, std::size_t length_at, std::size_t first_region) {
  const auto needed = static_cast<std::uint32_t>(first_region + 88 * kernel->regions.size());
  const auto offered = get<std::uint32_t>(request, length_at);
  put(request, length_at, needed);
  if (offered == 0) return 0;
  if (offered != needed) return fail(EINVAL);
  auto* reply = get<char*>(request, 16);
  put(reply, 0, static_cast<std::uint32_t>(kernel->regions.size()));
  reply += first_region;
  for (const auto& [memory_class, size, free_or_used] : kernel->regions) {
    put(reply, 0, memory_class);
    put(reply, 8, size);
    put(reply, 16, free_or_used);
    reply += 88;
  }
  return 0;
}

}  // namespace

IntelKernel::IntelKernel() { kernel = this; }

IntelKernel::~IntelKernel() { kernel = nullptr; }

void IntelKernel::publish() const {
  for (const auto& event : events) write_count(event);
}

std::size_t IntelKernel::open_events() const {
  const auto target = [](int descriptor) {
    std::error_code closed;
    return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed);
  };
  return static_cast<std::size_t>(std::count_if(
      events.begin(), events.end(),
      [&](const Event& event) { return target(event.given) == target(event.file.get()); }));
}

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" long __wrap_syscall(long number, const perf_event_attr* attributes, ...) {
  return number == SYS_perf_event_open && kernel != nullptr ? open_event(*attributes)
                                                            : fail(ENOSYS);
}

extern "C" int __wrap_ioctl(int /*descriptor*/, unsigned long code, char* request) {
  if (kernel == nullptr) return fail(ENOTTY);
  if (code == 0xC0286440 && get<std::uint32_t>(request, 8) == 1)
    return answer_query(request, 12, 8);
  if (code != 0xC0106479 || get<std::uint32_t>(request, 0) != 1) return fail(EINVAL);
  auto* item = get<char*>(request, 8);
  return get<std::uint64_t>(item, 0) == 4 ? answer_query(item, 8, 16) : fail(EINVAL);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gputally::test
