// Who a process works for: its name, container, pod and job.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <string>
#include <string_view>

namespace gputally {

// An empty field is unknown, or not wanted.
struct Workload {
  std::string process;
  std::string container_id;
  std::string pod_namespace;
  std::string pod;
  std::string pod_uid;
  std::string container;
  std::string systemd_unit;
  std::string slurm_job;
  std::string batch_job;
  std::string pid;
  std::string user;

  auto operator<=>(const Workload&) const = default;
};

struct WorkloadLabel {
  std::string_view name;
  std::string Workload::*field;
};

inline constexpr auto workload_labels = std::to_array<WorkloadLabel>({
    {"process", &Workload::process},
    {"container_id", &Workload::container_id},
    {"workload_namespace", &Workload::pod_namespace},
    {"workload_pod", &Workload::pod},
    {"workload_pod_uid", &Workload::pod_uid},
    {"workload_container", &Workload::container},
    {"systemd_unit", &Workload::systemd_unit},
    {"slurm_job", &Workload::slurm_job},
    {"batch_job", &Workload::batch_job},
    {"pid", &Workload::pid},
    {"user", &Workload::user},
});

inline constexpr std::string_view unknown_process = "(unknown)";
// Under "gputally run", all processes of the command are one workload with this name.
inline constexpr std::string_view command_process = "(command)";

// A workload as the labels of a series: clients with equal groups are added up. It is cheap to copy
// and never changes. Any thread.
class Group {
 public:
  Group() = default;  // of a series that belongs to no workload
  // Repairs the text to valid UTF-8, so that workloads that would print alike are one group.
  explicit Group(Workload workload);
  // The same for a pod or a job as a whole, which has no process.
  static Group of_holder(Workload holder);

  explicit operator bool() const { return workload_ != nullptr; }
  const Workload& operator*() const { return *workload_; }
  const Workload* operator->() const { return workload_.get(); }

  std::strong_ordering operator<=>(const Group& other) const {
    if (workload_ == other.workload_) return std::strong_ordering::equal;
    if (!workload_ || !other.workload_)
      return (workload_ != nullptr) <=> (other.workload_ != nullptr);
    return *workload_ <=> *other.workload_;
  }
  bool operator==(const Group& other) const { return std::is_eq(*this <=> other); }

 private:
  std::shared_ptr<const Workload> workload_;
};

}  // namespace gputally
