#include "collectors/intel_gl/headless.h"

#include <array>
#include <span>
#include <utility>

namespace gputally::intel_gl {
namespace {

// Never unloaded: GL drivers leave threads and exit handlers behind.
const SharedLibrary& egl_library() {
  static const auto* const library = new SharedLibrary("libEGL.so.1");
  return *library;
}

using MakeCurrent = unsigned (*)(void*, void*, void*, void*);

}  // namespace

SharedLibrary::Symbol HeadlessContext::egl(const char* name) const {
  void* address = get_address_(name);
  if (address == nullptr) throw std::runtime_error(std::string("libEGL lacks ") + name);
  return {address};
}

HeadlessContext::HeadlessContext() : get_address_(egl_library().require("eglGetProcAddress")) {
  constexpr int device_extensions = 0x3055;
  unsigned (*query_devices)(int, void**, int*) = egl("eglQueryDevicesEXT");
  const char* (*device_string)(void*, int) = egl("eglQueryDeviceStringEXT");
  std::array<void*, 64> devices{};
  int count = 0;
  query_devices(devices.size(), devices.data(), &count);
  for (void* device : std::span(devices).first(static_cast<std::size_t>(count))) {
    const char* extensions = device_string(device, device_extensions);
    if (extensions != nullptr &&
        std::string_view(extensions).find("EGL_MESA_device_software") != std::string_view::npos)
      continue;
    if (open(device)) return;
    close();
  }
  throw std::runtime_error(
      "no GPU here has GL_INTEL_performance_query; it needs an Intel GPU and access to its render "
      "node");
}

bool HeadlessContext::open(void* device) {
  constexpr unsigned device_platform = 0x313F;
  constexpr unsigned opengl_api = 0x30A2;
  void* (*get_display)(unsigned, void*, const int*) = egl("eglGetPlatformDisplayEXT");
  unsigned (*initialize)(void*, int*, int*) = egl("eglInitialize");
  unsigned (*bind_api)(unsigned) = egl("eglBindAPI");
  void* (*create_context)(void*, void*, void*, const int*) = egl("eglCreateContext");
  const MakeCurrent make_current = egl("eglMakeCurrent");

  display_ = get_display(device_platform, device, nullptr);
  if (display_ == nullptr || initialize(display_, nullptr, nullptr) == 0 ||
      bind_api(opengl_api) == 0)
    return false;
  void* context = create_context(display_, nullptr, nullptr, nullptr);
  return context != nullptr && make_current(display_, nullptr, nullptr, context) != 0 &&
         gl_.emplace(get_address_).has_extension;
}

void HeadlessContext::close() {
  const MakeCurrent make_current = egl_library()["eglMakeCurrent"];
  unsigned (*terminate)(void*) = egl_library()["eglTerminate"];
  if (display_ == nullptr || make_current == nullptr || terminate == nullptr) return;
  make_current(display_, nullptr, nullptr, nullptr);
  terminate(std::exchange(display_, nullptr));
}

std::string HeadlessContext::renderer() const {
  constexpr unsigned renderer_name = 0x1F01;
  const char* name = gl_->get_string(renderer_name);
  return name == nullptr ? "" : name;
}

}  // namespace gputally::intel_gl
