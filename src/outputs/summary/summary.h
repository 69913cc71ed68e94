// The few figures that a person wants of each GPU, for the status page and for top. Any thread.
#pragma once

#include "model/view.h"

namespace gputally {

// A workload that is at work on a GPU, or has memory there.
struct WorkloadSummary {
  Group group;
  std::optional<double> load;  // engine seconds per second
  std::optional<double> bytes;
  std::optional<double> watts;
};

struct GpuSummary {
  const DeviceView* view = nullptr;
  std::string name;          // short, and unique on this machine
  std::string_view verdict;  // ok, degraded or failed; else down, asleep or unknown
  std::optional<double> load;
  std::optional<double> used_bytes;
  std::optional<double> size_bytes;
  std::optional<double> celsius;  // of the core, else of the hottest sensor
  std::optional<double> watts;
  std::optional<double> limit_watts;
  std::vector<std::string> holders;
  std::vector<WorkloadSummary> workloads;  // the busiest first; they need the view's trends
};

// The GPUs with problems come first, the worst on top. They point into the view.
std::vector<GpuSummary> summarize(const View& view);

// The GPU's own memory where it has any, else the system's.
std::string_view main_pool(const DeviceView& gpu);

// The pod, job, container or service, in a few words.
std::string place_of(const Workload& workload);

}  // namespace gputally
