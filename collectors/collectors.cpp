#include "collectors/collectors.h"

#include "collectors/demo/demo.h"
#include "collectors/drm/drm.h"
#include "collectors/intel_gl/intel_gl.h"
#include "collectors/ioreport/ioreport.h"
#include "collectors/nvml/nvml.h"
#include "collectors/wddm/wddm.h"

namespace gputally {

std::span<const Collector> collectors() {
  using Settings = const CollectorSettings&;
  static const std::vector<Collector> list{
      {"nvml", "NVIDIA GPUs, through the driver's management library",
       [](Settings s) {
         return nvml::make_source(s.nvml_library, s.roots, s.pci_databases, s.workloads);
       },
       !is_macos},
#ifdef __linux__
      {"drm", "AMD, Intel, nouveau and SoC GPUs, through Linux's sysfs",
       [](Settings s) { return drm::make_source(s.roots, s.pci_databases, s.workloads); }},
      {"intel_gl", "Intel GL queries that see the whole GPU, which Mesa's do not",
       [](Settings s) { return intel_gl::make_source(s.gl_query); }, false},
#endif
      {"wddm", "Any vendor's GPU on Windows",
       [](Settings s) { return wddm::make_source(s.wddm_libraries, s.roots, s.workloads); },
       is_windows},
      {"adl", "AMD's power and sensors on Windows",
       [](Settings s) { return wddm::make_adl_source(s.wddm_libraries); }, is_windows},
      {"perfdata", "JVMs, and programs that publish counters in their format",
       [](Settings s) { return perfdata::make_source(s.roots, s.perfdata, s.workloads); }},
      {"ioreport", "Apple GPUs, and others in a Mac",
       [](Settings s) { return ioreport::make_source(s.ioreport_root, s.workloads); }, is_macos},
      {"xcode", "Xcode's shader profiles, where --xcode.profiles is given",
       [](Settings s) { return xcode::make_source(s.xcode); }},
  };
  return list;
}

std::string describe_gl_counters() {
#ifdef __linux__
  return intel_gl::describe_counters();
#else
  throw std::runtime_error("gl-counters works only on Linux");
#endif
}

std::vector<NamedSource> make_sources(const CollectorSettings& settings) {
  std::vector<NamedSource> sources;
  if (settings.demo) {
    sources.push_back({"demo", demo::make_source()});
    return sources;
  }
  for (const auto& collector : collectors()) {
    const std::string name(collector.name);
    const bool is_on =
        settings.enabled.contains(name) ? settings.enabled.at(name) : collector.is_on_by_default;
    if (auto source = is_on ? collector.make(settings) : nullptr)
      sources.push_back({name, std::move(source)});
  }
  return sources;
}

}  // namespace gputally
