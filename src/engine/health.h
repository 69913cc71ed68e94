// Keeps a chart for each GPU, and adds its faults and its verdict to a view.
#pragma once

#include "engine/chart.h"
#include "model/event.h"

namespace gputally {

class Health {
 public:
  void observe(const ProbeRead& read, Instant now);

  void judge(DeviceView& gpu, Instant now);
  // While NVML is still starting, or hangs: adds each GPU that the log says has failed.
  void add_failed_by_log(View& view);
  // `missing_gpus` is empty where no number of GPUs is expected.
  void judge_host(DeviceView& host, std::optional<std::size_t> missing_gpus) const;
  // For a GPU that has been gone for long. What was logged of it stays.
  void discharge(const std::string& gpu);

 private:
  void take(const GpuFault& fault, Instant born_at);

  std::map<std::string, Chart> charts_;  // by GPU; the log may name one before it is found
  std::map<std::string, FaultHistory> switches_;
  bool reads_log_ = false;
  Instant shown_at_;
};

}  // namespace gputally
