#include "collectors/collectors.h"

#include <algorithm>

#include "collectors/demo/demo.h"
#include "collectors/drm/drm.h"
#include "collectors/intel_gl/intel_gl.h"
#include "collectors/ioreport/ioreport.h"
#include "collectors/nvml/nvml.h"
#include "collectors/perfdata/perfdata.h"
#include "collectors/wddm/wddm.h"
#include "collectors/xcode/xcode.h"

namespace gputally {
namespace {

// Where several see one GPU, the first leads.
std::vector<Collector> declare_collectors(Flags& flags) {
  std::vector<Collector> list;
  list.push_back(nvml::collector(flags));
#ifdef __linux__
  list.push_back(drm::collector());
  list.push_back(intel_gl::collector(flags));
#endif
  for (Collector& collector : wddm::collectors(flags)) list.push_back(std::move(collector));
  list.push_back(perfdata::collector(flags));
  list.push_back(ioreport::collector(flags));
  list.push_back(xcode::collector(flags));
  return list;
}

template <class Item>
const Item& find_named(const std::vector<Item>& items, const std::string& name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Item& item) { return item.name == name; });
  if (found == items.end()) throw std::invalid_argument("there is no " + name);
  return *found;
}

}  // namespace

Collectors::Collectors(std::vector<Collector> (*declare_more)(Flags&, Context&)) {
  declare_shared_flags();
  list_ = declare_collectors(flags_);
  if (declare_more != nullptr) {
    for (Collector& collector : declare_more(flags_, settings_))
      list_.push_back(std::move(collector));
  }
  for (const Collector& collector : list_) {
    flags_.toggle("collector." + collector.name, collector.description,
                  is_enabled_[collector.name] = collector.is_on_by_default);
  }
}

void Collectors::declare_shared_flags() {
  flags_.toggle("demo", "Read a simulated machine instead of this one", is_demo_);
  Roots& roots = settings_.roots;
  flags_.path("path.sysfs", "Where sysfs is mounted", roots.sysfs);
  flags_.path("path.procfs", "Where procfs is mounted", roots.procfs);
  flags_.path("path.devfs", "Where the device nodes are", roots.devfs);
  flags_.path("path.logs", "Where the kubelet's logs are, whose file names name pods", roots.logs);
  flags_.path("path.pci-ids", "The pci.ids database", settings_.pci_databases.pci_ids.front());
  flags_.path("path.amdgpu-ids", "The amdgpu.ids database", settings_.pci_databases.amdgpu_ids);
  WorkloadSettings& workloads = settings_.workloads;
  flags_.toggle("workloads.enabled", "Export use per process, container, pod and job",
                workloads.enabled);
  flags_.toggle("workloads.pid-label", "Give each process its own series", workloads.pid_label);
  flags_.toggle("workloads.user-label", "Add the user's name", workloads.user_label);
}

Context Collectors::make_context(bool with_helpers, CommandTest is_of_command) const {
  Context context = settings_;
  context.workloads.is_of_command = std::move(is_of_command);
  context.processes = std::make_shared<ProcessTable>(context.roots, context.workloads);
  if (with_helpers) context.launcher = std::make_shared<Launcher>(flags_.given());
  return context;
}

std::vector<SourceRecipe> Collectors::enabled_sources(const Context& context) const {
  if (is_demo_) return {{"demo", [context] { return demo::make_source(context.workloads); }}};
  std::vector<SourceRecipe> sources;
  for (const Collector& collector : list_) {
    if (!is_enabled_.at(collector.name) || (collector.has_input && !collector.has_input()))
      continue;
    sources.push_back({collector.name, [make = collector.make, context] { return make(context); },
                       collector.needs_helper});
    if (collector.signs)
      sources.back().signs = [signs = collector.signs, context] { return signs(context); };
  }
  return sources;
}

const Collector& Collectors::brief(const Briefing& briefing) {
  for (const auto& [name, value] : briefing.flags) flags_.set(name, value);
  return find_named(list_, briefing.source);
}

std::unique_ptr<Source> Collectors::make_source(const Briefing& briefing) {
  const Collector& collector = brief(briefing);
  return collector.make(make_context(false));
}

std::string Collectors::run_task(const Briefing& briefing) {
  const TaskCall& call = briefing.task.value();
  return find_named(brief(briefing).tasks, call.name).run(call.arguments);
}

}  // namespace gputally
