// Preloaded, it refuses new threads while the file $FAKE_TASK_LIMIT exists, and adds a byte to that
// for each. The kernel's own limit would not bind root.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread,
                                                             const pthread_attr_t* attributes,
                                                             void* (*run)(void*), void* argument) {
  const char* path = std::getenv("FAKE_TASK_LIMIT");  // NOLINT(concurrency-mt-unsafe): never set
  if (const int file = path == nullptr ? -1 : ::open(path, O_WRONLY | O_APPEND); file >= 0) {
    [[maybe_unused]] const auto written = ::write(file, "x", 1);
    ::close(file);
    return EAGAIN;
  }
  const auto real = reinterpret_cast<decltype(&pthread_create)>(::dlsym(RTLD_NEXT, __func__));
  return real(thread, attributes, run, argument);
}
