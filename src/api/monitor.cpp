#include "api/sampling.h"
#include "collectors/collectors.h"

namespace gputally {
namespace {

void set_flags(const MonitorOptions& options, Collectors& collectors) {
  Flags& flags = collectors.flags();
  const auto toggle = [&](const std::string& name, bool is_on) {
    flags.set(name, is_on ? "true" : "false");
  };
  toggle("collector.perfdata", false);
  for (const auto& [name, is_on] : options.collectors) toggle("collector." + name, is_on);
  toggle("demo", options.demo);
  toggle("workloads.enabled", options.workloads);
  flags.set("path.sysfs", options.sysfs.string());
  flags.set("path.procfs", options.procfs.string());
  flags.set("nvml.library", options.nvml_library);
}

Policy policy_of(const MonitorOptions& options) {
  if (options.sample_interval < shortest_tick || options.sample_interval > longest_tick)
    throw std::invalid_argument("the sample interval is not from 10 ms to a minute");
  return {.tick_interval = options.sample_interval};
}

}  // namespace

Monitor::Monitor(const MonitorOptions& options) {
  Collectors collectors;
  set_flags(options, collectors);
  const Context context = collectors.make_context(false);
  sampling_ = std::make_shared<Sampling>(collectors.enabled_sources(context), policy_of(options),
                                         context.processes);
}

std::vector<GpuInfo> Monitor::gpus() const {
  std::vector<GpuInfo> list;
  for (const DeviceView& gpu : sampling_->view().gpus) {
    const Identity& is = gpu.identity;
    list.push_back({is.gpu, is.model, is.vendor, is.driver, is.driver_version, is.uuid});
  }
  return list;
}

std::vector<MetricFamily> Monitor::families() const { return families_of(*sampling_); }

std::vector<MetricFamily> Monitor::families_of(const Sampling& sampling) {
  return sampling.families();
}

std::shared_ptr<void> Monitor::keep(std::shared_ptr<void> (*make)(const Monitor&)) const {
  return {sampling_, sampling_->collectable([&] { return make(*this); })};
}

}  // namespace gputally
