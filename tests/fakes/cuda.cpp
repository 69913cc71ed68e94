// The CUDA driver calls that the hardware check makes. A kernel takes as long as it is told to.
// Files in the folder $FAKE_CUDA tell the test which processes have a context, and which a kernel.

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <thread>

namespace {

std::chrono::nanoseconds last_kernel{};

std::string mark(const std::string& kind) {
  const char* folder = std::getenv("FAKE_CUDA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  std::string path = std::string(folder == nullptr ? "/none" : folder) + "/" + kind + "." +
                     std::to_string(::getpid());
  std::ofstream(path).close();
  return path;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern "C" {
int cuInit() { return 0; }
int cuDeviceGetByPCIBusId() { return 0; }
int cuDevicePrimaryCtxRetain() { return mark("context"), 0; }
int cuCtxSetCurrent() { return 0; }
int cuModuleLoadData() { return 0; }
int cuModuleGetFunction() { return 0; }
int cuCtxSynchronize() { return 0; }
int cuEventCreate() { return 0; }
int cuEventRecord() { return 0; }
int cuEventElapsedTime(float* milliseconds) {
  *milliseconds = std::chrono::duration<float, std::milli>(last_kernel).count();
  return 0;
}
int cuLaunchKernel(void* /*kernel*/, unsigned /*x*/, unsigned /*y*/, unsigned /*z*/,
                   unsigned /*threads_x*/, unsigned /*threads_y*/, unsigned /*threads_z*/,
                   unsigned /*shared*/, void* /*stream*/, std::uint64_t** arguments) {
  last_kernel = std::chrono::nanoseconds(*arguments[0]);
  const std::string running = mark("kernel");
  std::this_thread::sleep_for(last_kernel);
  std::error_code ignored;
  std::filesystem::remove(running, ignored);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
