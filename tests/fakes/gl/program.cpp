// A GL program that knows nothing of gputally. Usage: gl_program FRAMES [egl|lookup|glx]
// It draws in two contexts, one after the other, checks that it sees exactly its own GL errors,
// and waits for its input to end.

#include <array>
#include <chrono>
#include <iostream>
#include <string>

// NOLINTBEGIN(readability-identifier-naming): Khronos's names
extern "C" void* eglGetProcAddress(const char* name);
extern "C" unsigned eglSwapBuffers(void* display, void* surface);
extern "C" [[gnu::weak]] void glXSwapBuffers(void* display, unsigned long drawable);
// NOLINTEND(readability-identifier-naming)

namespace {

template <class Result = unsigned, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(eglGetProcAddress(name))(arguments...);
}

struct Window {
  Window() {
    constexpr int end = 0x3038;
    std::array<void*, 1> device{};
    int count = 0;
    call("eglQueryDevicesEXT", 1, device.data(), &count);
    display = call<void*>("eglGetPlatformDisplayEXT", 0x313F, device[0], nullptr);
    call("eglInitialize", display, nullptr, nullptr);
    call("eglBindAPI", 0x30A2);
    const std::array offscreen_opengl{0x3033, 1, 0x3040, 8, end};
    call("eglChooseConfig", display, offscreen_opengl.data(), &config, 1, &count);
    const std::array size{0x3057, 8, 0x3056, 8, end};
    surface = call<void*>("eglCreatePbufferSurface", display, config, size.data());
  }

  // Returns how many frames had other errors than the program's own.
  int draw(int frames, const std::string& way) const {
    void* context = call<void*>("eglCreateContext", display, config, nullptr, nullptr);
    if (call("eglMakeCurrent", display, surface, surface, context) == 0) return frames;
    const auto clear = reinterpret_cast<void (*)(unsigned)>(eglGetProcAddress("glClear"));
    const auto finish = reinterpret_cast<void (*)()>(eglGetProcAddress("glFinish"));
    const auto enable = reinterpret_cast<void (*)(unsigned)>(eglGetProcAddress("glEnable"));
    const auto get_error = reinterpret_cast<unsigned (*)()>(eglGetProcAddress("glGetError"));
    int wrong = 0;
    for (int frame = 0; frame < frames; ++frame) {
      clear(0x4000);
      if (frame % 3 == 0) enable(0);
      if (way == "glx") glXSwapBuffers(display, 1);
      if (way == "egl") eglSwapBuffers(display, surface);
      if (way == "lookup") call("eglSwapBuffers", display, surface);
      finish();
      wrong += get_error() == (frame % 3 == 0 ? 0x500U : 0U) ? 0 : 1;
    }
    std::cout << "renderer: " << call<const char*>("glGetString", 0x1F01) << "\n";
    call("eglMakeCurrent", display, nullptr, nullptr, nullptr);
    call("eglDestroyContext", display, context);
    return wrong;
  }

  void* display = nullptr;
  void* config = nullptr;
  void* surface = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const int frames = argc > 1 ? std::atoi(argv[1]) : 2;
  const std::string way = argc > 2 ? argv[2] : "egl";
  const Window window;
  const auto start = std::chrono::steady_clock::now();
  const int wrong = window.draw(frames / 2, way) + window.draw(frames / 2, way);
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  std::cout << "wrong errors: " << wrong << "\nmicroseconds a frame: " << took.count() / frames
            << std::endl;
  std::cin.get();
}
