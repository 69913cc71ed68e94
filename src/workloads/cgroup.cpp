// Inside a cgroup namespace a path loses its common ancestors, so each component is judged alone.

#include "workloads/cgroup.h"

#include <algorithm>

#include "host/text.h"

namespace gputally {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view hex_digits = "0123456789abcdef";

bool is_made_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

// "<id>" or "<runtime>-<id>.scope". conmon only watches the container.
std::string_view container_id_in(std::string_view component) {
  if (contains(component, "conmon-")) return {};
  const auto name = without_suffix(component, ".scope");
  const auto id = name.substr(name.rfind('-') + 1);
  return is_container_id(id) ? id : std::string_view{};
}

// "pod<uid>" or "kubepods-burstable-pod<uid with _ for ->.slice". A static pod's has no dashes.
std::string pod_uid_in(std::string_view component) {
  const auto name = without_suffix(component, ".slice");
  const auto marker = name.rfind("pod");
  if (marker == std::string_view::npos || (marker > 0 && name[marker - 1] != '-')) return {};
  std::string uid(name.substr(marker + 3));
  std::replace(uid.begin(), uid.end(), '_', '-');
  return (uid.size() == 36 || uid.size() == 32) && is_made_of(uid, "0123456789abcdef-") ? uid : "";
}

// "job_<n>", or since Slurm 26.05 an opaque SLUID such as "s5K1KKYAYG5D00".
std::string_view slurm_job_in(std::string_view parent, std::string_view component,
                              std::string_view child) {
  const bool in_slurm = parent.ends_with("slurmstepd.scope") || parent.starts_with("uid_") ||
                        parent == ".." || child.starts_with("step_");
  if (!in_slurm) return {};
  if (number_between(component, "job_")) return component.substr(4);
  const bool is_sluid = component.size() == 14 && component[0] == 's' &&
                        is_made_of(component.substr(1), "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return is_sluid ? component : std::string_view{};
}

// "lxc.payload.<name>", or "<name>" under "lxc" (Proxmox, and LXC before 3) or "lxc.payload".
std::string_view lxc_name_in(std::string_view parent, std::string_view component) {
  if (component.starts_with("lxc.payload.")) return component.substr(12);
  return parent == "lxc" || parent == "lxc.payload" ? component : std::string_view{};
}

// "<task>-<number>" under the task.
bool is_ecs_container(std::string_view parent, std::string_view component) {
  return component.size() > 33 && component[32] == '-' &&
         contains(parent, component.substr(0, 32)) &&
         is_made_of(component.substr(0, 32), hex_digits) &&
         is_made_of(component.substr(33), digits);
}

// "<allocation>.<task>.scope"
bool is_nomad_task(std::string_view line, std::string_view component) {
  return contains(line, "/nomad") && component.size() > 37 && component[36] == '.' &&
         is_made_of(component.substr(0, 36), "0123456789abcdef-");
}

// PBS's "jobid/<job>", and LSF's "lsf/<cluster>/job.<job>.<more>".
std::string_view batch_job_in(std::string_view line, std::string_view parent,
                              std::string_view component) {
  if (parent == "jobid" && is_made_of(component.substr(0, 1), digits)) return component;
  if (!contains(line, "/lsf/") || !component.starts_with("job.")) return {};
  component.remove_prefix(4);
  return take_piece(component, '.');
}

// Units that are named anew at each start would each make a series.
std::string service_in(std::string_view component) {
  if (!component.ends_with(".service") || component.starts_with("user@") ||
      component.starts_with("run-"))
    return {};
  const auto instance = component.find('@');
  if (component.starts_with("app-") && instance != std::string_view::npos)
    return std::string(component.substr(0, instance)) + "@.service";
  return std::string(component);
}

// The innermost of each wins, as for a pod in a node that is itself a container.
Workload parse_line(std::string_view line) {
  Workload is;
  const auto parts = split(line, "/:");
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const auto parent = parts[i - 1];
    const auto part = parts[i];
    if (auto uid = pod_uid_in(part); !uid.empty())
      is = {.pod_uid = uid, .slurm_job = is.slurm_job, .batch_job = is.batch_job};
    if (const auto id = container_id_in(part); !id.empty()) is.container_id = id;
    if (is_ecs_container(parent, part)) is.container_id = part;
    if (const auto name = lxc_name_in(parent, part); !name.empty()) is.container = name;
    if (is_nomad_task(line, part)) {
      is.batch_job = part.substr(0, 36);
      is.container = without_suffix(part.substr(37), ".scope");
    }
    const auto job = slurm_job_in(parent, part, i + 1 < parts.size() ? parts[i + 1] : "");
    if (!job.empty()) is.slurm_job = job;
    if (const auto other = batch_job_in(line, parent, part); !other.empty()) is.batch_job = other;
    if (auto unit = service_in(part);
        !unit.empty() && is.container_id.empty() && is.container.empty())
      is.systemd_unit = std::move(unit);
  }
  return is;
}

}  // namespace

bool is_container_id(std::string_view text) {
  return text.size() == 64 && is_made_of(text, hex_digits);
}

Workload parse_cgroup(std::string_view text) {
  Workload all;
  for (const auto line : split(text, "\n")) {
    Workload one = parse_line(line);
    for (const auto field : {&Workload::container, &Workload::systemd_unit, &Workload::slurm_job,
                             &Workload::batch_job}) {
      if ((all.*field).empty()) all.*field = std::move(one.*field);
    }
    if (all.pod_uid.empty() && (all.container_id.empty() || !one.pod_uid.empty())) {
      all.container_id = std::move(one.container_id);
      all.pod_uid = std::move(one.pod_uid);
    }
  }
  // The service around a pod or a job is only its scheduler's.
  if (!all.pod_uid.empty() || !all.slurm_job.empty() || !all.batch_job.empty())
    all.systemd_unit.clear();
  return all;
}

}  // namespace gputally
