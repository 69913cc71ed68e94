// The calls that are too slow for a scrape to wait on.

#include "collectors/nvml/card.h"
#include "collectors/nvml/gpu.h"
#include "collectors/nvml/health.h"
#include "collectors/nvml/links.h"
#include "collectors/nvml/processes.h"

namespace gputally::nvml {
namespace {

class BackgroundProbe : public Probe {
 public:
  BackgroundProbe(std::shared_ptr<Gpu> gpu, bool with_processes)
      : gpu_(std::move(gpu)), power_(gpu_->roots, gpu_->address) {
    if (with_processes) processes_.emplace(gpu_->roots.procfs);
  }

  // Two probes poll this GPU, so each rests twice as long, to leave one full quiet period.
  PowerState power_state() override {
    PowerState state = power_.read();
    if (state.autosuspend_delay) *state.autosuspend_delay *= 2;
    return state;
  }

  // It holds NVML only while it reads.
  void read(Depth depth, Reading& out) override {
    if (depth == Depth::passive) return;
    if (gpu_->is_lost) throw std::runtime_error("the GPU is down");
    const auto session = gpu_->library->session();
    Calls calls(session->api, session->find(gpu_->address, gpu_->index), out);
    if (processes_) processes_->read(calls);
    if (depth == Depth::glance) return;
    inspect_health(calls);
    inspect_nvlinks(calls);
    if (!gpu_->has_traffic_counters) sample_pcie_traffic(calls);
  }

 private:
  void inspect_nvlinks(Calls& calls) {
    constexpr unsigned readings_per_check = 5;
    auto& counts = calls.out.counts;
    if (readings_++ % readings_per_check == 0) {
      links_ = list_nvlinks(calls);
      const auto others = static_cast<std::ptrdiff_t>(counts.size());
      inspect_nvlink_errors(calls, links_);
      link_errors_.assign(counts.begin() + others, counts.end());
    } else {
      counts.insert(counts.end(), link_errors_.begin(), link_errors_.end());
    }
    for (const auto& link : links_)
      calls.out.gauge("gpu_link_up", {std::to_string(link.number)}, link.is_up);
  }

  std::shared_ptr<Gpu> gpu_;
  CardPower power_;
  std::optional<Processes> processes_;
  unsigned readings_ = 0;
  std::vector<NvLink> links_;
  std::vector<Fact<double>> link_errors_;
};

}  // namespace

std::unique_ptr<Probe> make_background_probe(std::shared_ptr<Gpu> gpu, bool with_processes) {
  return std::make_unique<BackgroundProbe>(std::move(gpu), with_processes);
}

}  // namespace gputally::nvml
