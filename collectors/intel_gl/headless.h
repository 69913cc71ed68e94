// A GL context with no display, on the first GPU that has the extension. Making it wakes the GPU.
// Only for the thread that made it.
#pragma once

#include <optional>

#include "collectors/intel_gl/queries.h"
#include "host/shared_library.h"

namespace gputally::intel_gl {

class HeadlessContext {
 public:
  // Throws std::runtime_error with the cause.
  HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext() { close(); }

  const Gl& gl() const { return *gl_; }
  std::string renderer() const;

 private:
  bool open(void* device);
  void close();
  SharedLibrary::Symbol egl(const char* name) const;

  void* (*get_address_)(const char*);
  void* display_ = nullptr;
  std::optional<Gl> gl_;
};

}  // namespace gputally::intel_gl
