#include "collectors/drm/intel_memory.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <fmt/format.h>

#include "host/bytes.h"

namespace gputally::drm {
namespace {

// From Linux's i915_drm.h and xe_drm.h; Debian 12's libdrm lacks the second.
constexpr unsigned long i915_query_request = 0xC0106479;
constexpr unsigned long xe_query_request = 0xC0286440;

struct I915QueryItem {
  std::uint64_t id = 4;  // memory regions
  std::int32_t length = 0;
  std::uint32_t flags = 0;
  std::uint64_t data = 0;
};
struct I915Query {
  std::uint32_t item_count = 1;
  std::uint32_t flags = 0;
  std::uint64_t items = 0;
};
struct XeQuery {
  std::uint64_t extensions = 0;
  std::uint32_t id = 1;  // memory regions
  std::uint32_t size = 0;
  std::uint64_t data = 0;
  std::array<std::uint64_t, 2> reserved{};
};
static_assert(sizeof(I915QueryItem) == 24 && sizeof(I915Query) == 16 && sizeof(XeQuery) == 40);

constexpr std::size_t region_bytes = 88;
constexpr std::size_t max_reply_bytes = 65536;

std::uint64_t address_of(void* data) { return reinterpret_cast<std::uintptr_t>(data); }

// With an empty reply the driver gives the length it needs, else it fills the reply in.
// Returns that length, or a negated errno.
std::int64_t query(int node, bool is_xe, std::string& reply) {
  if (is_xe) {
    XeQuery request{.size = static_cast<std::uint32_t>(reply.size()),
                    .data = address_of(reply.data())};
    return ::ioctl(node, xe_query_request, &request) == 0 ? std::int64_t{request.size} : -errno;
  }
  I915QueryItem item{.length = static_cast<std::int32_t>(reply.size()),
                     .data = address_of(reply.data())};
  I915Query request{.items = address_of(&item)};
  return ::ioctl(node, i915_query_request, &request) == 0 ? item.length : -errno;
}

struct RegionSum {
  double size = 0;
  double used = 0;
};

RegionSum add_up(std::string_view reply, bool is_xe, std::uint64_t memory_class) {
  RegionSum pool;
  const auto regions = little_endian(reply, 0, 4).value_or(0);
  std::size_t offset = is_xe ? 8 : 16;
  for (std::uint64_t i = 0; i < regions && offset + region_bytes <= reply.size(); ++i) {
    if (little_endian(reply, offset, 2) == memory_class) {
      const auto size = static_cast<double>(*little_endian(reply, offset + 8, 8));
      const auto amount = static_cast<double>(*little_endian(reply, offset + 16, 8));
      pool.size += size;
      pool.used += is_xe ? amount : size - amount;  // i915 gives what is free
    }
    offset += region_bytes;
  }
  return pool;
}

}  // namespace

IntelMemory::IntelMemory(const Card& card) : is_xe_(card.driver == "xe") {
  const auto nodes = list_numbered(card.device / "drm", "renderD");
  if (!nodes.empty()) node_path_ = card.roots.devfs / fmt::format("dri/renderD{}", nodes.front());
}

void IntelMemory::sample(Reading& out) {
  if (node_path_.empty()) return;
  if (!node_) node_ = Descriptor(::open(node_path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!node_) {
    const auto error = last_error();
    return out.missing({Quantity::memory, "memory", cause_of(error),
                        fmt::format("{}: {}; it needs the device node and the group 'render'",
                                    node_path_.string(), error.message())});
  }

  std::string reply;
  auto length = query(node_.get(), is_xe_, reply);
  if (length > 0) {
    reply.resize(std::min(static_cast<std::size_t>(length), max_reply_bytes));
    length = query(node_.get(), is_xe_, reply);
  }
  if (length < 0) {
    const std::error_code error(static_cast<int>(-length), std::generic_category());
    release();
    return out.missing(
        {Quantity::memory, "memory", cause_of(error), "query ioctl: " + error.message()});
  }

  for (const auto& [name, memory_class] : {std::pair{"system", 0U}, {"vram", 1U}}) {
    const auto [size, used] = add_up(reply, is_xe_, memory_class);
    if (size == 0) continue;
    out.gauge("gpu_memory_size_bytes", {name}, size);
    // The driver always holds some memory itself, so 0 means that it will not tell.
    if (used != 0) {
      out.gauge("gpu_memory_used_bytes", {name}, used);
    } else if (memory_class == 1) {
      out.missing({Quantity::memory, "VRAM in use", Cause::denied, "the driver hides it",
                   "grant CAP_PERFMON"});
    }
  }
}

}  // namespace gputally::drm
