#include "report/diagnosis.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

struct Quantity {
  std::string_view name;
  std::vector<Metric> families;
  std::string_view hints;  // words by which a probe's notes name it
};

const std::vector<Quantity>& quantities() {
  static const std::vector<Quantity> list{
      {"busy time",
       {"gpu_busy_seconds_total", "gpu_partition_busy_seconds_total"},
       "busy utiliz stats"},
      {"memory", {"gpu_memory_used_bytes"}, "mem_info vram memory"},
      {"temperature", {"gpu_temperature_celsius"}, "temp"},
      {"power", {"gpu_power_watts", "gpu_energy_joules_total"}, "power energy"},
      {"clocks", {"gpu_clock_hertz"}, "freq clk clock"},
      {"fans", {"gpu_fan_speed_rpm", "gpu_fan_speed_ratio"}, "fan pwm"},
      {"throttling", {"gpu_throttled_seconds_total"}, "throttl"},
      {"memory errors", {"gpu_memory_errors_total"}, "ecc err_count"},
      {"PCIe link", {"gpu_pcie_link_width"}, "pcie link_"},
  };
  return list;
}

std::string_view usual_cure(Cause cause) {
  switch (cause) {
    case Cause::unsupported:
      return "none is needed unless this machine has such a device; then install its driver";
    case Cause::denied:
      return "run as a user who may read the device; in a container, pass the device in";
    case Cause::no_library:
      return "install the vendor's driver; in a container, use the vendor's container runtime";
    case Cause::no_driver: return "load the kernel driver";
    case Cause::garbled:
      return "check the file; if a driver wrote it, report this with doctor --json";
    case Cause::version_mismatch:
    case Cause::failed: break;
  }
  return "look for the driver's messages in the system log";
}

Finding finding_of(const Note& note) {
  return {note.what, std::string(cause_name(note.cause)), note.detail,
          note.cure.empty() ? std::string(usual_cure(note.cause)) : note.cure};
}

// With no `gpu`, those of the host.
void add_findings(const SourceHealth& source, const std::string& gpu, std::vector<Finding>& found) {
  for (const auto& device : source.devices) {
    if (device.gpu != gpu) continue;
    for (const auto& note : device.notes) found.push_back(finding_of(note));
    if (!device.lost) continue;
    const Note loss{"values from " + source.name, Cause::failed, *device.lost};
    Finding finding = finding_of(source.faults.empty() ? loss : source.faults.front());
    if (found.empty() || found.back().detail != finding.detail) found.push_back(std::move(finding));
  }
}

bool is_explained(const Quantity& quantity, const std::vector<Finding>& findings) {
  for (const auto& finding : findings) {
    for (const auto hint : split(quantity.hints, " ")) {
      if (contains(to_lower(finding.what), hint)) return true;
    }
  }
  return false;
}

bool sees_clients(const std::string& gpu, const std::vector<SourceHealth>& sources) {
  for (const auto& source : sources) {
    for (const auto& device : source.devices) {
      if (device.gpu == gpu && device.sees_clients) return true;
    }
  }
  return false;
}

GpuDiagnosis diagnose_gpu(const std::string& name, const GpuSnapshot& gpu,
                          const std::vector<SourceHealth>& sources) {
  GpuDiagnosis result{name, gpu.info("model"), gpu.info("driver"), gpu.info("driver_version"),
                      std::string(gpu.state())};
  for (const auto& source : sources) add_findings(source, name, result.missing);
  if (!gpu.is_up()) return result;

  std::vector<std::string_view> absent;
  for (const auto& quantity : quantities()) {
    if (std::any_of(quantity.families.begin(), quantity.families.end(),
                    [&](Metric family) { return gpu.find(family) != nullptr; })) {
      result.works.emplace_back(quantity.name);
    } else if (!is_explained(quantity, result.missing)) {
      absent.push_back(quantity.name);
    }
  }
  if (sees_clients(name, sources)) result.works.emplace_back("workloads");
  if (absent.empty()) return result;
  const auto what = fmt::format("{}", fmt::join(absent, ", "));
  result.missing.push_back(
      gpu.is_suspended()
          ? Finding{what, "asleep", "the GPU is suspended, and reading it would wake it",
                    "run this again while a program uses the GPU"}
          : Finding{what, "unsupported", "this GPU or its driver does not report it",
                    "none, unless a newer driver does"});
  return result;
}

Finding foreign_gpu(const Sample& sample) {
  const auto what = "the NVIDIA card " + sample.label("address");
  if (sample.label("cause") == "passed_through")
    return {what, "unsupported", "it is passed to a virtual machine",
            "run gputally in that machine"};
  return {what, "denied", "it is not given to this container or user",
          "run with --gpus all, or with NVIDIA's runtime class in Kubernetes"};
}

}  // namespace

Diagnosis diagnose(Sampler& sampler) {
  Diagnosis result;
  sampler.scrape(read_deadline, [&](const Row& row) {
    if (row.metric == Metric("gputally_foreign_gpu_info"))
      result.host.push_back(foreign_gpu({row.metric, std::string(row.labels)}));
  });
  const Snapshot snapshot = take_snapshot(sampler);
  const auto sources = sampler.health();
  for (const auto& source : sources) {
    SourceDiagnosis entry{source.name, std::string(source.state()), source.gpus};
    for (const auto& fault : source.faults) entry.missing.push_back(finding_of(fault));
    add_findings(source, "", entry.missing);
    result.sources.push_back(std::move(entry));
  }
  for (const auto& [name, gpu] : snapshot) result.gpus.push_back(diagnose_gpu(name, gpu, sources));
  return result;
}

// Only the host's PID namespace has the kernel's threads, and their parent is always process 2.
std::optional<Finding> diagnose_procfs(const Path& procfs) {
  if (!is_present(procfs / "1")) {
    return Finding{"other users' processes", "denied", "procfs hides them (hidepid)",
                   "add gputally's user to the group that procfs's gid= option names"};
  }
  if (contains(read_text(procfs / "2/stat"), "(kthreadd)")) return std::nullopt;
  return Finding{"workloads and JVMs outside this container", "no_host_pid_namespace",
                 "only this PID namespace's processes can be seen",
                 "run with --pid=host, or with hostPID: true in Kubernetes"};
}

}  // namespace gputally
