#include "collectors/kubelet/device_ids.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::kubelet {
namespace {

Holding named(std::string_view id, std::string_view device) {
  return {.scheduler = "kubernetes",
          .id = std::string(id),
          .device = std::string(device),
          .doubt = device.empty() ? "an id has a form that is not known" : ""};
}

Holding of_nvidia(std::string_view id) {
  // HAMi adds a number to a UUID, and then may give the pod another card.
  if (id.starts_with("GPU-") && std::count(id.begin(), id.end(), '-') == 6) {
    Holding holding = named(id, {});
    holding.doubt = "HAMi's ids need not name the GPU that a pod really has";
    return holding;
  }
  return named(id, id.substr(0, std::min(id.find("::"), id.find("/vgpu"))));
}

// "gpu-0", "gpu-0-mig-<profile>-<start>-<size>" or "gpu-0-mig-<name>-<profile>-<start>".
std::string nvidia_claim_name(std::string_view device) {
  const auto parts = split(device, "-");
  const auto is_number = [&](std::size_t i) {
    return parse_integer<unsigned>(parts[i]).has_value();
  };
  if (parts.size() < 2 || parts[0] != "gpu" || !is_number(1)) return {};
  if (parts.size() == 2) return fmt::format("nvidia{}", parts[1]);
  if (parts.size() != 6 || parts[2] != "mig") return {};
  const std::size_t profile = is_number(3) ? 3 : 4;
  return fmt::format("nvidia{}/mig-{}-{}", parts[1], parts[profile], parts[profile + 1]);
}

}  // namespace

std::optional<Holding> holding_of_plugin(std::string_view resource, std::string_view id) {
  const auto vendor = take_piece(resource, '/');
  // A resource can be given any name, and NVIDIA's network cards share the vendor.
  if (id.starts_with("GPU-") || id.starts_with("MIG-")) return of_nvidia(id);
  if (vendor == "nvidia.com" && (resource.starts_with("gpu") || resource.starts_with("mig-")))
    return of_nvidia(id);
  const bool is_amd_partition = resource.substr(0, resource.find('_')).ends_with("px");  // cpx_nps4
  if (vendor == "amd.com" && (resource.starts_with("gpu") || is_amd_partition))
    return named(id, to_lower(id));
  if (vendor == "gpu.intel.com" && !resource.ends_with("monitoring"))
    return named(id, id.substr(0, id.find('-')));
  return std::nullopt;
}

std::optional<Holding> holding_of_claim(std::string_view driver, std::string_view device) {
  if (driver == "gpu.nvidia.com") return named(device, nvidia_claim_name(device));
  if (driver.starts_with("gpu.")) return named(device, {});
  return std::nullopt;
}

}  // namespace gputally::kubelet
