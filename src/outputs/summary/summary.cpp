#include "outputs/summary/summary.h"

#include <algorithm>
#include <set>

namespace gputally {
namespace {

// Each vendor counts from 0, so an index serves only where no other GPU has the same.
bool do_indexes_tell_apart(const View& view) {
  std::set<std::string_view> indexes{""};
  return std::all_of(view.gpus.begin(), view.gpus.end(), [&](const DeviceView& gpu) {
    return indexes.insert(gpu.identity.index).second;
  });
}

std::string short_address(std::string_view gpu) {
  if (gpu.starts_with("0000:")) gpu.remove_prefix(5);
  return std::string(gpu);
}

std::string_view verdict_on(const DeviceView& gpu) {
  return gpu.health > Level::ok || gpu.status == GpuStatus::up ? gpu.health_name()
                                                               : status_name(gpu.status);
}

std::optional<double> celsius_of(const DeviceView& gpu) {
  constexpr Metric temperature = "gpu_temperature_celsius";
  auto celsius = gpu.value(temperature, "core");
  if (celsius) return celsius;
  for (const Sample& sample : gpu.all(temperature))
    celsius = std::max(celsius, std::optional(sample.value));
  return celsius;
}

std::vector<std::string> holders_of(const DeviceView& gpu) {
  std::set<std::string> names;
  for (const Sample& sample : gpu.all("gpu_allocation_info"))
    names.insert(place_of(*sample.key.labels.group));
  return {names.begin(), names.end()};
}

std::vector<WorkloadSummary> workloads_on(const DeviceView& gpu, Instant now) {
  std::map<Group, WorkloadSummary> by_group;
  for (const auto& [key, bytes, born_at] : gpu.all("gpu_process_memory_used_bytes")) {
    auto& sum = by_group[key.labels.group].bytes;
    sum = sum.value_or(0) + bytes;
  }
  const bool has_energy = gpu.find("gpu_energy_joules_total") != nullptr;
  for (const Sample& sample : gpu.all("gpu_process_busy_seconds_total")) {
    const auto rate = gpu.trend.rate_of(sample.key.labels.group, now);
    if (!rate) continue;
    WorkloadSummary& workload = by_group[sample.key.labels.group];
    workload.load = rate->seconds;
    if (has_energy) workload.watts = rate->joules;
  }
  std::vector<WorkloadSummary> workloads;
  for (auto& [group, workload] : by_group) {
    workload.group = group;
    if (workload.load > 0 || workload.bytes > 0) workloads.push_back(std::move(workload));
  }
  std::stable_sort(workloads.begin(), workloads.end(), [](const auto& a, const auto& b) {
    return std::pair(a.load.value_or(0), a.bytes) > std::pair(b.load.value_or(0), b.bytes);
  });
  return workloads;
}

// One whose health cannot be told comes after those that are unwell, and before the rest.
double urgency_of(const GpuSummary& gpu) {
  return gpu.view->health ? static_cast<double>(*gpu.view->health) : 0.5;
}

}  // namespace

std::vector<GpuSummary> summarize(const View& view) {
  const bool uses_indexes = do_indexes_tell_apart(view);
  std::vector<GpuSummary> gpus;
  for (const DeviceView& gpu : view.gpus) {
    const std::string_view pool = main_pool(gpu);
    gpus.push_back({.view = &gpu,
                    .name = uses_indexes ? gpu.identity.index : short_address(gpu.identity.gpu),
                    .verdict = verdict_on(gpu),
                    .load = gpu.value("gpu_utilization_ratio"),
                    .used_bytes = gpu.value("gpu_memory_used_bytes", pool),
                    .size_bytes = gpu.value("gpu_memory_size_bytes", pool),
                    .celsius = celsius_of(gpu),
                    .watts = gpu.value("gpu_power_watts"),
                    .limit_watts = gpu.value("gpu_power_limit_watts"),
                    .holders = holders_of(gpu)});
    if (gpu.status != GpuStatus::down) gpus.back().workloads = workloads_on(gpu, view.time);
  }
  std::stable_sort(gpus.begin(), gpus.end(),
                   [](const auto& a, const auto& b) { return urgency_of(a) > urgency_of(b); });
  return gpus;
}

std::string_view main_pool(const DeviceView& gpu) {
  return gpu.find("gpu_memory_used_bytes", "vram") == nullptr ? "system" : "vram";
}

std::string place_of(const Workload& workload) {
  if (!workload.pod.empty()) return workload.pod_namespace + "/" + workload.pod;
  if (!workload.slurm_job.empty()) return "job " + workload.slurm_job;
  if (!workload.batch_job.empty()) return "job " + workload.batch_job;
  if (!workload.container.empty()) return workload.container;
  return workload.container_id.empty() ? workload.systemd_unit
                                       : workload.container_id.substr(0, 12);
}

}  // namespace gputally
