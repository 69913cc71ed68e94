#include "collectors/nvml/mig.h"

#include <algorithm>

#include <fmt/format.h>

#include "collectors/nvml/sensors.h"

namespace gputally::nvml {
namespace {

// "3g.40gb" from "NVIDIA H100 80GB HBM3 MIG 1c.3g.40gb".
std::string profile_in(std::string_view name) {
  const auto marker = name.rfind("MIG ");
  if (marker == std::string_view::npos) return {};
  name.remove_prefix(marker + 4);
  if (name.substr(std::min<std::size_t>(1, name.size())).starts_with("c.")) name.remove_prefix(3);
  return std::string(name);
}

// "<profile>-<first memory block>". It may need privileges, and only DRA's names have a use for it.
std::string placement_of(const Calls& calls, unsigned id) {
  GpuInstance instance = nullptr;
  GpuInstanceInfo info{};
  if (calls.api.gpu_instance_by_id(calls.device, id, &instance) != Status::success ||
      calls.api.gpu_instance_info(instance, &info) != Status::success)
    return {};
  return fmt::format("{}-{}", info.profile, info.first_block);
}

}  // namespace

std::vector<Handle> list_mig_devices(Calls& calls) {
  unsigned current = 0;
  unsigned pending = 0;
  if (!calls.run("MIG", calls.api.mig_mode, calls.device, &current, &pending) || current == 0)
    return {};
  std::vector<Handle> devices;
  const auto slots = std::min<std::uint64_t>(calls.get("MIG", calls.api.mig_slots).value_or(0), 64);
  for (unsigned slot = 0; slot < slots; ++slot) {
    Handle device = nullptr;
    if (calls.run("MIG", calls.api.mig_by_index, calls.device, slot, &device))
      devices.push_back(device);
  }
  return devices;
}

void explain_mig_refusals(Calls& calls) {
  auto& absences = calls.out.absences;
  const auto is_denied = [](const Missing& why) { return why.cause == Cause::denied; };
  if (std::none_of(absences.begin(), absences.end(), is_denied) || list_mig_devices(calls).empty())
    return;
  for (Missing& why : absences) {
    if (!is_denied(why)) continue;
    why.detail = "under MIG, the whole GPU's figures need the capability mig/monitor";
    why.cure = "in a container, set NVIDIA_MIG_MONITOR_DEVICES=all and add SYS_ADMIN";
  }
}

void Slices::inspect(Calls& calls, bool with_gpm) {
  std::map<unsigned, Slice> present;
  std::vector<SliceName> names;
  for (Handle device : list_mig_devices(calls)) {
    unsigned id = 0;
    if (!calls.run("MIG", calls.api.gpu_instance, device, &id) || !calls.checked(id)) continue;
    const auto partition = std::to_string(id);
    const auto uuid = calls.text("MIG", calls.api.uuid, device);
    names.push_back({partition, uuid});
    if (present.contains(id)) continue;
    Slice& slice = present[id] = std::move(slices_[id]);
    if (std::exchange(slice.uuid, uuid) != uuid) {
      slice.gpm.reset();
      slice.placement = placement_of(calls, id);
    }
    names.push_back({partition, fmt::format("{}/gi{}", node_, id)});
    if (!slice.placement.empty()) names.push_back({partition, node_ + "/mig-" + slice.placement});
    if (with_gpm && !slice.gpm) slice.gpm = std::make_unique<Gpm>(calls.api, id, calls.out.time);

    calls.out.gauge("gpu_partition_info",
                    {partition, profile_in(calls.text("MIG", calls.api.name, device)), uuid}, 1);
    const auto memory = read_memory(calls, device);
    calls.out.gauge("gpu_partition_memory_used_bytes", {partition}, memory.used);
    calls.out.gauge("gpu_partition_memory_size_bytes", {partition}, memory.size);
  }
  slices_ = std::move(present);
  calls.out.slice_names = std::move(names);
}

void Slices::sample(Calls& calls) {
  for (auto& [id, slice] : slices_) {
    if (slice.gpm) slice.gpm->sample(calls);
  }
}

}  // namespace gputally::nvml
