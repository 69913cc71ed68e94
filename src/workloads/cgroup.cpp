// Inside a cgroup namespace a path loses its common ancestors, so each component is judged alone.

#include "workloads/cgroup.h"

#include <algorithm>

#include "host/text.h"

namespace gputally {
namespace {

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

// The innermost of each wins, as for a pod in a node that is itself a container.
CgroupIds parse_line(std::string_view line) {
  CgroupIds ids;
  const auto parts = split(line, "/:");
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (auto uid = pod_uid_in(parts[i]); !uid.empty())
      ids = {.pod_uid = uid, .slurm_job = ids.slurm_job};
    if (const auto id = container_id_in(parts[i]); !id.empty()) ids.container_id = id;
    const auto job = slurm_job_in(parts[i - 1], parts[i], i + 1 < parts.size() ? parts[i + 1] : "");
    if (!job.empty()) ids.slurm_job = job;
  }
  return ids;
}

}  // namespace

bool is_container_id(std::string_view text) {
  return text.size() == 64 && is_made_of(text, "0123456789abcdef");
}

CgroupIds parse_cgroup(std::string_view text) {
  CgroupIds ids;
  for (const auto line : split(text, "\n")) {
    auto [container_id, pod_uid, slurm_job] = parse_line(line);
    if (ids.slurm_job.empty()) ids.slurm_job = std::move(slurm_job);
    if (ids.pod_uid.empty() && (ids.container_id.empty() || !pod_uid.empty())) {
      ids.container_id = std::move(container_id);
      ids.pod_uid = std::move(pod_uid);
    }
  }
  return ids;
}

}  // namespace gputally
