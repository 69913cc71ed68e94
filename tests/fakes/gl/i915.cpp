// Just enough of the i915 kernel driver for Mesa's real iris driver to run, when preloaded.
// $FAKE_I915 is an empty file, which serves as the device node and as the GPU's memory. With
// $FAKE_I915_BUSY set, the hardware counter stream is refused. No work is executed.

#include <dlfcn.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string_view>
#include <vector>

namespace {

constexpr int tiger_lake = 0x9a49;
// NOLINTBEGIN(concurrency-mt-unsafe): nothing sets them
char* const node = std::getenv("FAKE_I915");
const bool is_stream_busy = std::getenv("FAKE_I915_BUSY") != nullptr;
// NOLINTEND(concurrency-mt-unsafe)
std::mutex mutex;
std::vector<std::uint64_t> offsets{0};  // where each buffer ends, by handle
std::uint32_t last_id = 0;

// In one block, which is how libdrm frees it.
drmDevice* describe_device() {
  struct Block {
    drmDevice device;
    drmPciBusInfo bus;
    drmPciDeviceInfo ids;
    std::array<char*, DRM_NODE_MAX> nodes;
  };
  auto* block = static_cast<Block*>(std::calloc(1, sizeof(Block)));
  block->bus.dev = 2;
  block->ids = {.vendor_id = 0x8086, .device_id = tiger_lake};
  block->nodes = {node, nullptr, node};
  block->device = {block->nodes.data(), 5, DRM_BUS_PCI, {&block->bus}, {&block->ids}};
  return &block->device;
}

int refuse(int error) {
  errno = error;
  return -1;
}

void give_version(drm_version& version) {
  for (const auto& [text, length] : {std::pair{version.name, &version.name_len},
                                     {version.date, &version.date_len},
                                     {version.desc, &version.desc_len}}) {
    if (text != nullptr) std::string_view("i915").copy(text, *length);
    *length = 4;
  }
}

int parameter(int name) {
  if (name == I915_PARAM_CHIPSET_ID) return tiger_lake;
  if (name == I915_PARAM_MMAP_GTT_VERSION) return 4;
  return name == I915_PARAM_CS_TIMESTAMP_FREQUENCY ? 12'000'000 : 1;
}

int answer(int file, unsigned number, void* argument) {
  const std::lock_guard lock(mutex);
  switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION): give_version(*static_cast<drm_version*>(argument)); return 0;
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM): {
      auto* request = static_cast<drm_i915_getparam*>(argument);
      *request->value = parameter(request->param);
      return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE): {
      auto* request = static_cast<drm_i915_gem_create*>(argument);
      request->handle = static_cast<std::uint32_t>(offsets.size());
      offsets.push_back(offsets.back() + (request->size + 4095) / 4096 * 4096);
      return ::ftruncate(file, static_cast<off_t>(offsets.back()));
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP_OFFSET): {
      auto* request = static_cast<drm_i915_gem_mmap_offset*>(argument);
      request->offset = offsets.at(request->handle - 1);
      return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE):
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
      *static_cast<std::uint32_t*>(argument) = ++last_id;
      return 0;
    case _IOC_NR(DRM_IOCTL_I915_GEM_MADVISE):
      static_cast<drm_i915_gem_madvise*>(argument)->retained = 1;
      return 0;
    case _IOC_NR(DRM_IOCTL_I915_QUERY): return refuse(EINVAL);
    case _IOC_NR(DRM_IOCTL_I915_PERF_OPEN):
      return is_stream_busy ? refuse(EBUSY) : ::open("/dev/null", O_RDONLY | O_CLOEXEC);
    default: return 0;
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {
int drmGetDevices2(std::uint32_t /*flags*/, drmDevice** devices, int room) {
  if (devices != nullptr && room > 0) *devices = describe_device();
  return 1;
}
int drmGetDevice2(int /*file*/, std::uint32_t /*flags*/, drmDevice** device) {
  *device = describe_device();
  return 0;
}

int fake_ioctl(int file, unsigned long request, void* argument) asm("ioctl");
int fake_ioctl(int file, unsigned long request, void* argument) {
  if (_IOC_TYPE(request) == 'd') return answer(file, _IOC_NR(request), argument);
  return _IOC_TYPE(request) == 'i'
             ? 0
             : static_cast<int>(::syscall(SYS_ioctl, file, request, argument));
}

// Mesa lists the hardware sets only for root, and only if this file exists.
int fake_stat(const char* path, void* status) asm("stat64");
int fake_stat(const char* path, void* status) {
  static const auto real =
      reinterpret_cast<int (*)(const char*, void*)>(::dlsym(RTLD_NEXT, "stat64"));
  return real(std::string_view(path).ends_with("perf_stream_paranoid") ? "/" : path, status);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
