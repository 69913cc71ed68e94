#include <dlfcn.h>

#include <stdexcept>

#include "host/shared_library.h"

namespace gputally {

Path locate_library(const Path& name) { return name; }

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ != nullptr) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): the message is per thread in glibc, musl and macOS
  const std::string message = ::dlerror();
  ::dlerror();  // frees it
  // NOLINTEND(concurrency-mt-unsafe)
  throw std::runtime_error(message);
}

SharedLibrary::~SharedLibrary() { ::dlclose(handle_); }

void* SharedLibrary::find(const char* symbol) const { return ::dlsym(handle_, symbol); }

}  // namespace gputally
