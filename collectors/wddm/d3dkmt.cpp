#include "collectors/wddm/d3dkmt.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/pci_names.h"
#include "host/text.h"

namespace gputally::wddm {
namespace {

void check(std::int32_t status, std::string_view what) {
  if (status != 0)
    throw std::runtime_error(fmt::format("{}: status {:#010x}", what, static_cast<U32>(status)));
}

}  // namespace

std::string pci_address(const BusAddress& address) {
  if (address.bus >= 1U << 24U || address.device >= 32 || address.function >= 8) return {};
  return format_pci_address(address.bus >> 8U, address.bus & 0xFFU, address.device,
                            address.function);
}

std::vector<Luid> Kernel::adapters() const {
  EnumAdapters request{};
  check(enumerate_(&request), "cannot count the adapters");
  std::vector<OpenAdapter> opened(std::min(request.count, 1024U) + 1);  // one may be arriving
  request = {static_cast<U32>(opened.size()), opened.data()};
  check(enumerate_(&request), "cannot list the adapters");
  opened.resize(std::min<std::size_t>(request.count, opened.size()));
  std::vector<Luid> luids;
  for (const OpenAdapter& adapter : opened) {
    luids.push_back(adapter.luid);
    close_(&adapter.handle);
  }
  return luids;
}

Adapter::Adapter(const Kernel& kernel, Luid luid) : kernel_(kernel) {
  OpenFromLuid request{luid};
  check(kernel.open_(&request), "the adapter is gone, or its driver is restarting");
  handle_ = request.handle;
}

template <class Answer>
std::optional<Answer> Adapter::ask(Answer inputs) const {
  InfoQuery query{handle_, Answer::type, &inputs, sizeof inputs};
  return kernel_.query_(&query) == 0 ? std::optional(inputs) : std::nullopt;
}

bool Adapter::is_gpu() const {
  const auto ids = ask<DeviceIds>();
  if (ids && ids->vendor == 0x1414 && ids->device == 0x8C) return false;  // Basic Render Driver
  const U32 bits = ask<AdapterType>().value_or(AdapterType{AdapterType::renders}).bits;
  return (bits & (AdapterType::software | AdapterType::indirect_display)) == 0 &&
         (bits & (AdapterType::renders | AdapterType::only_computes)) != 0;
}

Identity Adapter::identity() const {
  Identity identity{.driver = "wddm"};
  if (const auto address = ask<BusAddress>()) identity.gpu = pci_address(*address);
  if (const auto ids = ask<DeviceIds>()) {
    identity.vendor = pci_vendor_name(ids->vendor);
    identity.model = fmt::format("{:04x}:{:04x}", ids->vendor, ids->device);
  }
  if (const auto registry = ask<RegistryInfo>(); registry && registry->name[0] != 0) {
    const std::u16string_view name(registry->name.data(), registry->name.size());
    identity.model = trim(from_utf16(name.substr(0, name.find(u'\0'))));
  }
  return identity;
}

// Its power figure is a share of a limit that it does not give, and so is left out.
void Adapter::inspect(Reading& out) const {
  if (const auto sizes = ask<SegmentSizes>()) {
    out.gauge("gpu_memory_size_bytes", {"vram"},
              if_positive(sizes->dedicated_video + sizes->dedicated_system));
    out.gauge("gpu_memory_size_bytes", {"system"}, if_positive(sizes->shared_system));
  }
  inspect_core(out);
  const auto now = ask<AdapterPerformance>();
  if (!now) return;
  out.gauge("gpu_temperature_celsius", {"core"}, if_positive(now->decicelsius / 10.0));
  out.gauge("gpu_clock_hertz", {"memory"}, if_positive(now->memory_hertz));
  out.gauge("gpu_clock_max_hertz", {"memory"}, if_positive(now->max_memory_hertz));
  // A fan with a known top speed may truly stand still.
  const U32 top_rpm = ask<PerformanceCaps>().value_or(PerformanceCaps{}).max_fan_rpm;
  if (top_rpm > 0 || now->fan_rpm > 0) out.gauge("gpu_fan_speed_rpm", {"1"}, now->fan_rpm);
  if (top_rpm > 0)
    out.gauge("gpu_fan_speed_ratio", {"1"},
              std::min(static_cast<double>(now->fan_rpm) / top_rpm, 1.0));
}

void Adapter::inspect_core(Reading& out) const {
  constexpr U32 most_nodes = 64;
  for (U32 node = 0; node < most_nodes; ++node) {
    const auto metadata = ask(NodeMetadata{node});
    if (!metadata) return;
    if (metadata->engine != NodeMetadata::engine_3d) continue;
    const auto core = ask(NodePerformance{node}).value_or(NodePerformance{});
    out.gauge("gpu_clock_hertz", {"core"}, if_positive(core.hertz));
    out.gauge("gpu_clock_max_hertz", {"core"}, if_positive(core.max_hertz));
    out.gauge("gpu_voltage_volts", {"core"}, if_positive(core.millivolts / 1e3));
    return;
  }
}

}  // namespace gputally::wddm
