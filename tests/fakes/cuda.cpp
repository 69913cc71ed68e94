// The CUDA driver calls that the hardware check makes. A kernel takes as long as it is told to.

#include <chrono>
#include <cstdint>
#include <thread>

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern "C" {
int cuInit() { return 0; }
int cuDeviceGetByPCIBusId() { return 0; }
int cuDevicePrimaryCtxRetain() { return 0; }
int cuCtxSetCurrent() { return 0; }
int cuModuleLoadData() { return 0; }
int cuModuleGetFunction() { return 0; }
int cuCtxSynchronize() { return 0; }
int cuLaunchKernel(void* /*kernel*/, unsigned /*x*/, unsigned /*y*/, unsigned /*z*/,
                   unsigned /*threads_x*/, unsigned /*threads_y*/, unsigned /*threads_z*/,
                   unsigned /*shared*/, void* /*stream*/, std::uint64_t** arguments) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(*arguments[0]));
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
