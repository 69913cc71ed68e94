#include "outputs/doctor/diagnosis.h"

#include <algorithm>

namespace gputally {
namespace {

struct Check {
  Quantity quantity;
  std::string_view name;
  std::vector<Metric> families;  // any of which gives it

  bool is_given_by(const DeviceView& gpu) const {
    return std::any_of(families.begin(), families.end(),
                       [&](Metric family) { return gpu.find(family) != nullptr; });
  }
};

const std::vector<Check>& checks() {
  static const std::vector<Check> list{
      {Quantity::busy_time,
       "busy time",
       {"gpu_busy_seconds_total", "gpu_partition_busy_seconds_total"}},
      {Quantity::memory, "memory", {"gpu_memory_used_bytes"}},
      {Quantity::temperature, "temperature", {"gpu_temperature_celsius"}},
      {Quantity::power, "power", {"gpu_power_watts", "gpu_energy_joules_total"}},
      {Quantity::clocks, "clocks", {"gpu_clock_hertz"}},
      {Quantity::fans, "fans", {"gpu_fan_speed_rpm", "gpu_fan_speed_ratio"}},
      {Quantity::throttling, "throttling", {"gpu_throttled_seconds_total"}},
      {Quantity::memory_errors, "memory errors", {"gpu_memory_errors_total"}},
      {Quantity::pcie_link, "PCIe link", {"gpu_pcie_link_width"}},
  };
  return list;
}

bool is_explained(Quantity quantity, const std::vector<Missing>& reasons) {
  return std::any_of(reasons.begin(), reasons.end(), [&](const Missing& reason) {
    return reason.quantity == quantity || reason.quantity == Quantity::all;
  });
}

}  // namespace

std::vector<std::string_view> what_works(const DeviceView& gpu) {
  std::vector<std::string_view> names;
  if (gpu.status == GpuStatus::down) return names;
  for (const Check& check : checks()) {
    if (check.is_given_by(gpu)) names.push_back(check.name);
  }
  if (gpu.sees_clients) names.emplace_back("workloads");
  return names;
}

std::vector<Missing> what_is_missing(const DeviceView& gpu) {
  std::vector<Missing> missing = gpu.missing;
  std::string absent;
  for (const Check& check : checks()) {
    if (!check.is_given_by(gpu) && !is_explained(check.quantity, gpu.missing))
      absent.append(absent.empty() ? "" : ", ").append(check.name);
  }
  if (absent.empty() || gpu.status == GpuStatus::down) return missing;
  if (gpu.status == GpuStatus::asleep) {
    missing.push_back({Quantity::other, absent, Cause::asleep,
                       "the GPU is suspended, and reading it would wake it"});
  } else {
    missing.push_back({Quantity::other, absent, Cause::unsupported,
                       "this GPU or its driver does not report it",
                       "none, unless a newer driver does"});
  }
  return missing;
}

std::vector<Missing> what_the_host_lacks(const View& view) {
  std::vector<Missing> cards;
  for (const auto& [key, value, born_at] : view.host.samples) {
    if (key.metric != Metric("gputally_foreign_gpu_info")) continue;
    const auto what = "the NVIDIA card " + std::string(key.labels[0]);
    if (key.labels[1] == "passed_through") {
      cards.push_back({Quantity::all, what, Cause::unsupported, "it is passed to a virtual machine",
                       "run gputally in that machine"});
    } else {
      cards.push_back({Quantity::all, what, Cause::denied,
                       "it is not given to this container, job or user",
                       "to watch it too, run outside the job, with --gpus all, or with NVIDIA's "
                       "runtime class in Kubernetes"});
    }
  }
  cards.insert(cards.end(), view.surroundings.begin(), view.surroundings.end());
  return cards;
}

std::string cause_in_words(const Missing& missing) {
  std::string cause(cause_name(missing.cause));
  std::replace(cause.begin(), cause.end(), '_', ' ');
  return cause + ": " + missing.detail_with_example();
}

std::string_view cure_for(const Missing& missing) {
  if (!missing.cure.empty()) return missing.cure;
  switch (missing.cause) {
    case Cause::unsupported:
      return "none is needed unless this machine has such a device; then install its driver";
    case Cause::denied:
      return "run as a user who may read the device; in a container, pass the device in";
    case Cause::no_library:
      return "install the vendor's driver; in a container, use the vendor's container runtime";
    case Cause::no_driver: return "load the kernel driver";
    case Cause::garbled:
      return "check the file; if a driver wrote it, report this with doctor --json";
    case Cause::ambiguous:
      return "give each job a GPU of its own; on Radeon, Linux 7.3 can tell them apart";
    case Cause::asleep: return "run this again while a program uses the GPU";
    default: return "look for the driver's messages in the system log";
  }
}

}  // namespace gputally
