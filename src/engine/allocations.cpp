#include "engine/allocations.h"

#include <fmt/format.h>

namespace gputally {
namespace {

// How long a scheduler's last word stands while it cannot be asked.
constexpr Seconds report_memory = std::chrono::minutes(5);
// A GPU or a slice may be named by a scheduler a little before it is found.
constexpr Seconds log_patience{90};

struct Place {
  std::string gpu;  // empty for a name that several GPUs claim
  std::string partition;
};

struct Directory {
  explicit Directory(const Accounts& accounts) {
    for (const auto& [gpu, account] : accounts) {
      if (gpu.empty()) continue;
      const Identity identity = account.identity();
      add(gpu, {gpu});
      add(identity.uuid, {gpu});
      // The nodes of a GPU that is gone pass to others.
      for (const auto& node : identity.nodes) {
        if (!account.is_gone()) add(node, {gpu});
      }
      for (const auto& [partition, name] : account.slice_names()) {
        add(name, {gpu, partition});
        has_slices = true;
      }
    }
  }

  void add(const std::string& name, const Place& place) {
    if (name.empty()) return;
    Place& known = places.try_emplace(name, place).first->second;
    known = known.gpu == place.gpu ? place : Place{};
  }

  std::map<std::string, Place> places;
  bool has_slices = false;
};

std::map<std::string, std::set<std::string>> by_slurm_job(
    const std::map<std::string, Tenancy::Holdings>& by_gpu) {
  std::map<std::string, std::set<std::string>> gpus_of_jobs;
  for (const auto& [gpu, lots] : by_gpu) {
    for (const auto& [partition, holdings] : lots) {
      for (const Holding& holding : holdings) {
        const auto& job =
            holding.cgroup_job.empty() ? holding.holder.slurm_job : holding.cgroup_job;
        if (!job.empty()) gpus_of_jobs[job].insert(gpu);
      }
    }
  }
  return gpus_of_jobs;
}

}  // namespace

void Allocations::take(SourceId source, std::vector<Holding> holdings, Instant now) {
  reports_[source] = {std::move(holdings), now};
}

void Allocations::note_unresolved(const Holding& holding, std::string_view why, Report& report) {
  if (++unresolved_[holding.scheduler] > 1) return;
  const Workload& holder = holding.holder;
  const auto who = holder.pod.empty() ? "job " + holder.slurm_job + holder.batch_job
                                      : holder.pod_namespace + "/" + holder.pod;
  report.problems.push_back({Quantity::other,
                             "which GPU " + holding.scheduler + " means",
                             Cause::ambiguous,
                             std::string(why),
                             {},
                             fmt::format("{} holds {}", who, quote(holding.id))});
}

void Allocations::assign(Accounts& accounts, Tenancy::Limits limits, Instant now, Plan& plan) {
  if (reports_.empty()) return;
  const Directory directory(accounts);
  std::map<std::string, Tenancy::Holdings> by_gpu;
  unresolved_.clear();
  for (auto& [source, report] : reports_) {
    report.problems.clear();
    if (now - report.time > report_memory) report.holdings.clear();
    for (const Holding& holding : report.holdings) {
      schedulers_.insert(holding.scheduler);
      const auto place = directory.places.find(holding.device);
      if (holding.device.empty()) {
        note_unresolved(holding, holding.doubt, report);
      } else if (holding.is_by_position && directory.has_slices) {
        note_unresolved(holding, "slices make the numbering of this machine's GPUs uncertain",
                        report);
      } else if (place == directory.places.end() || place->second.gpu.empty()) {
        note_unresolved(holding, "no single GPU or slice that can be seen has the id", report);
      } else {
        by_gpu[place->second.gpu][place->second.partition].push_back(holding);
      }
    }
  }
  for (auto& [gpu, account] : accounts) account.tenancy().hold(by_gpu[gpu], limits, now);
  const auto stray = find_strays(accounts, by_gpu, now);

  std::vector<Missing> problems;
  for (auto& [source, report] : reports_) {
    const auto is_slurms = [](const Holding& holding) { return holding.scheduler == "slurm"; };
    if (stray && std::any_of(report.holdings.begin(), report.holdings.end(), is_slurms))
      report.problems.push_back(*stray);
    problems.insert(problems.end(), report.problems.begin(), report.problems.end());
  }
  if (problems.empty()) {
    troubled_since_.reset();
  } else if (!troubled_since_) {
    troubled_since_ = now;
  }
  if (!troubled_since_ || now - *troubled_since_ >= log_patience) log_.update(problems, plan);
}

// A job at work on a GPU that it does not hold is the sign of a wrong order.
std::optional<Missing> Allocations::find_strays(
    const Accounts& accounts, const std::map<std::string, Tenancy::Holdings>& by_gpu, Instant now) {
  const auto gpus_of_jobs = by_slurm_job(by_gpu);
  std::set<std::string> strays;
  std::optional<Missing> example;
  for (const auto& [gpu, account] : accounts) {
    const auto& use = account.latest_use();
    if (!use || now - use->end > Seconds{10}) continue;
    for (const auto& [group, its_use] : use->uses) {
      const auto held =
          group && its_use.seconds > 0 ? gpus_of_jobs.find(group->slurm_job) : gpus_of_jobs.end();
      if (held == gpus_of_jobs.end() || held->second.contains(gpu)) continue;
      example = {Quantity::other,
                 "the order of Slurm's GPUs",
                 Cause::ambiguous,
                 "a job works on a GPU that it does not seem to hold",
                 "if jobs are kept to their own GPUs, set --slurm.gpu-order",
                 fmt::format("job {} on {}", held->first, gpu)};
      strays.insert(held->first);
    }
  }
  strays_ = static_cast<double>(strays.size());
  return example;
}

void Allocations::describe(View& view) const {
  DeviceView& host = view.host;
  for (const auto& [source, report] : reports_) {
    for (auto* missing : {&host.missing, &view.sources.at(source).missing})
      missing->insert(missing->end(), report.problems.begin(), report.problems.end());
  }
  for (const auto& scheduler : schedulers_) {
    const auto count = unresolved_.find(scheduler);
    host.samples.push_back({series_key("gputally_unresolved_allocations", {scheduler}),
                            count == unresolved_.end() ? 0 : count->second});
  }
  if (schedulers_.contains("slurm"))
    host.samples.push_back({{"gputally_stray_slurm_jobs"}, strays_});
}

}  // namespace gputally
