// The list of collectors, and their settings.
#pragma once

#include <map>
#include <span>

#include "collectors/perfdata/perfdata.h"
#include "collectors/xcode/xcode.h"
#include "host/pci_names.h"
#include "metrics/source.h"

namespace gputally {

#ifdef __APPLE__
inline constexpr bool is_macos = true;
#else
inline constexpr bool is_macos = false;
#endif
#ifdef _WIN32
inline constexpr bool is_windows = true;
#else
inline constexpr bool is_windows = false;
#endif

struct CollectorSettings {
  std::map<std::string, bool> enabled;  // by name; one that is not listed has its default
  bool demo = false;
  // On Windows any user may create C:\sys, so these get a name that no file can have.
  Roots roots = is_windows ? Roots{"<none>", "<none>", "<none>", "<none>"} : Roots{};
  PciDatabases pci_databases;
  WorkloadSettings workloads;
  std::string nvml_library = is_windows ? "nvml.dll" : "libnvidia-ml.so.1";
  Path wddm_libraries;  // empty for the system's own
  Path ioreport_root = "/";
  xcode::Settings xcode;
  perfdata::Settings perfdata;
  std::string gl_query;
};

struct Collector {
  std::string_view name;
  std::string_view description;
  // Must be quick: loading and probing belong in Source::discover. Null with nothing to read.
  std::unique_ptr<Source> (*make)(const CollectorSettings&);
  bool is_on_by_default = true;
};

// Where several see one GPU, the first leads.
std::span<const Collector> collectors();

// For `gl-counters`. Throws std::runtime_error where there are none.
std::string describe_gl_counters();

std::vector<NamedSource> make_sources(const CollectorSettings& settings);

}  // namespace gputally
