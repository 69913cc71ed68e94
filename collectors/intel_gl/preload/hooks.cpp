// What libgputally-gl.so puts in front of EGL's and GLX's functions.

#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <memory>

#include "collectors/intel_gl/preload/frames.h"

namespace gputally::intel_gl {
namespace {

using GetAddress = void* (*)(const char*);

// The library may have been opened privately, where RTLD_NEXT does not look.
void* find_real(const char* name) {
  if (void* next = ::dlsym(RTLD_NEXT, name)) return next;
  for (const char* file :
       {"libEGL.so.1", "libGLX.so.0", "libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2"}) {
    void* library = ::dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (void* found = library == nullptr ? nullptr : ::dlsym(library, name)) return found;
  }
  return nullptr;
}

// Looked up until found, since the program may load GL late.
template <class Function>
class Real {
 public:
  constexpr explicit Real(const char* name) : name_(name) {}

  Function* get(GetAddress otherwise = nullptr) {
    void* address = address_;
    if (address == nullptr) address = find_real(name_);
    if (address == nullptr && otherwise != nullptr) address = otherwise(name_);
    address_ = address;
    return reinterpret_cast<Function*>(address);
  }

 private:
  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

struct WindowSystem {
  Real<void*(const char*)> get_address;
  Real<void*()> current_context;

  void* current() { return current_context.get() == nullptr ? nullptr : current_context.get()(); }
};
constinit WindowSystem egl{Real<void*(const char*)>("eglGetProcAddress"),
                           Real<void*()>("eglGetCurrentContext")};
constinit WindowSystem glx{Real<void*(const char*)>("glXGetProcAddressARB"),
                           Real<void*()>("glXGetCurrentContext")};

class Contexts {
 public:
  static Contexts& all() {
    static auto* const contexts = new Contexts;  // never destroyed, as Publisher
    return *contexts;
  }

  // With a `lookup`, a context that is not yet known is taken on.
  std::shared_ptr<Frames> find(void* context, void* display = nullptr,
                               GetAddress lookup = nullptr) {
    const std::lock_guard lock(mutex_);
    if (const auto found = frames_.find(context); found != frames_.end())
      return found->second.frames;
    if (context == nullptr || lookup == nullptr) return nullptr;
    return (frames_[context] = {std::make_shared<Frames>(lookup), display}).frames;
  }

  // A new context may get an old one's address.
  void forget(void* display, void* context) {
    const std::lock_guard lock(mutex_);
    std::erase_if(frames_, [&](const auto& entry) {
      return context == nullptr ? entry.second.display == display : entry.first == context;
    });
  }

 private:
  struct Known {
    std::shared_ptr<Frames> frames;
    void* display;
  };
  std::mutex mutex_;
  std::map<void*, Known> frames_;
};

std::atomic<bool> has_given_up = false;

// Whatever goes wrong here, the program must go on.
template <class Work>
void attempt(Work work) {
  try {
    if (!has_given_up) work();
  } catch (const std::exception& error) {
    has_given_up = true;
    std::fprintf(stderr, "libgputally-gl: measuring is off: %s\n", error.what());
  }
}

template <class Swap>
unsigned around_swap(WindowSystem& system, void* display, Swap swap) {
  std::shared_ptr<Frames> frames;
  attempt([&] {
    frames = Contexts::all().find(system.current(), display, system.get_address.get());
    if (frames) frames->before_swap();
  });
  const unsigned result = swap();
  if (frames) attempt([&] { frames->after_swap(); });
  return result;
}

void* hook_or(const char* name, void* real);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): EGL's and GLX's names
extern "C" {

unsigned eglSwapBuffers(void* display, void* surface) {
  static Real<decltype(eglSwapBuffers)> real("eglSwapBuffers");
  return around_swap(egl, display, [&] { return real.get()(display, surface); });
}

unsigned eglSwapBuffersWithDamageKHR(void* display, void* surface, const int* boxes, int count) {
  static Real<decltype(eglSwapBuffersWithDamageKHR)> real("eglSwapBuffersWithDamageKHR");
  return around_swap(egl, display, [&] {
    return real.get(egl.get_address.get())(display, surface, boxes, count);
  });
}

unsigned eglSwapBuffersWithDamageEXT(void* display, void* surface, const int* boxes, int count) {
  static Real<decltype(eglSwapBuffersWithDamageEXT)> real("eglSwapBuffersWithDamageEXT");
  return around_swap(egl, display, [&] {
    return real.get(egl.get_address.get())(display, surface, boxes, count);
  });
}

void glXSwapBuffers(void* display, unsigned long drawable) {
  static Real<decltype(glXSwapBuffers)> real("glXSwapBuffers");
  around_swap(glx, display, [&] {
    real.get()(display, drawable);
    return 0U;
  });
}

unsigned eglDestroyContext(void* display, void* context) {
  static Real<decltype(eglDestroyContext)> real("eglDestroyContext");
  if (context != nullptr) Contexts::all().forget(display, context);
  return real.get()(display, context);
}

unsigned eglTerminate(void* display) {
  static Real<decltype(eglTerminate)> real("eglTerminate");
  Contexts::all().forget(display, nullptr);
  return real.get()(display);
}

void glXDestroyContext(void* display, void* context) {
  static Real<decltype(glXDestroyContext)> real("glXDestroyContext");
  if (context != nullptr) Contexts::all().forget(display, context);
  real.get()(display, context);
}

unsigned glGetError() {
  static Real<decltype(glGetError)> real("glGetError");
  const unsigned error = real.get(egl.get_address.get())();
  if (Frames::held_errors == 0) return error;
  const auto frames =
      Contexts::all().find(egl.current() == nullptr ? glx.current() : egl.current());
  const unsigned earlier = frames ? frames->take_held_error() : 0;
  return earlier == 0 ? error : earlier;
}

void* eglGetProcAddress(const char* name) { return hook_or(name, egl.get_address.get()(name)); }
void* glXGetProcAddressARB(const char* name) { return hook_or(name, glx.get_address.get()(name)); }
void* glXGetProcAddress(const char* name) { return glXGetProcAddressARB(name); }
}
// NOLINTEND(readability-identifier-naming)

namespace {

void* hook_or(const char* name, void* real) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::initializer_list<std::pair<std::string_view, void*>> hooks{
      {"eglSwapBuffers", address(eglSwapBuffers)},
      {"eglSwapBuffersWithDamageKHR", address(eglSwapBuffersWithDamageKHR)},
      {"eglSwapBuffersWithDamageEXT", address(eglSwapBuffersWithDamageEXT)},
      {"glXSwapBuffers", address(glXSwapBuffers)},
      {"eglDestroyContext", address(eglDestroyContext)},
      {"eglTerminate", address(eglTerminate)},
      {"glXDestroyContext", address(glXDestroyContext)},
      {"glGetError", address(glGetError)}};
  for (const auto& [hooked, hook] : hooks) {
    if (real != nullptr && hooked == name) return hook;
  }
  return real;
}

}  // namespace
}  // namespace gputally::intel_gl
