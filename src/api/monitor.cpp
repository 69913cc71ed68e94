#include <algorithm>

#include "api/sampling.h"
#include "collectors/collectors.h"

namespace gputally {
namespace {

CollectorSettings settings_of(const MonitorOptions& options) {
  const auto known = collectors();
  for (const auto& entry : options.collectors) {
    if (std::none_of(known.begin(), known.end(),
                     [&](const auto& one) { return one.name == entry.first; }))
      throw std::invalid_argument("there is no collector '" + entry.first + "'");
  }
  CollectorSettings settings{.enabled = options.collectors, .demo = options.demo};
  settings.enabled.emplace("perfdata", false);
  settings.roots.sysfs = options.sysfs;
  settings.roots.procfs = options.procfs;
  settings.workloads.enabled = options.workloads;
  settings.nvml_library = options.nvml_library;
  return settings;
}

Policy policy_of(const MonitorOptions& options) {
  if (options.sample_interval < shortest_tick || options.sample_interval > longest_tick)
    throw std::invalid_argument("the sample interval is not from 10 ms to a minute");
  return {.tick_interval = options.sample_interval};
}

}  // namespace

Monitor::Monitor(const MonitorOptions& options)
    : sampling_(
          std::make_shared<Sampling>(make_sources(settings_of(options)), policy_of(options))) {}

std::vector<GpuInfo> Monitor::gpus() const {
  std::vector<GpuInfo> list;
  for (const auto& [id, gpu] : sampling_->snapshot()) {
    list.push_back({id, gpu.info("model"), gpu.info("vendor"), gpu.info("driver"),
                    gpu.info("driver_version"), gpu.info("uuid")});
  }
  return list;
}

std::shared_ptr<prometheus::Collectable> Monitor::collectable() const { return sampling_; }

}  // namespace gputally
