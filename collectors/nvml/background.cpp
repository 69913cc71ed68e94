// The calls that are too slow for a scrape to wait on.

#include "collectors/nvml/board.h"
#include "collectors/nvml/card.h"
#include "collectors/nvml/fabric.h"
#include "collectors/nvml/gpu.h"
#include "collectors/nvml/health.h"
#include "collectors/nvml/host_links.h"
#include "collectors/nvml/nvlinks.h"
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
    if (session_.lock() != session || !out.elapsed)
      device_ = session->find(gpu_->address, gpu_->index);
    session_ = session;
    Calls calls(session->api, device_, out);
    if (processes_) processes_->read(calls, depth == Depth::glance, gpu_->used_bytes);
    if (depth == Depth::glance) return;
    inspect_slow_values(calls);
    if (!gpu_->has_traffic_counters) sample_pcie_traffic(calls);
  }

 private:
  void inspect_slow_values(Calls& calls) {
    Reading& out = calls.out;
    // An XID mostly comes with a change in these.
    if (gpu_->has_new_xid.exchange(false)) {
      health_.expire();
      states_.expire();
    }
    health_.give(out, [&] { inspect_health(calls); });
    states_.give(out, [&] {
      inspect_wear(calls);
      inspect_fabric(calls);
      inspect_pcie_errors(calls);
      links_ = list_nvlinks(calls);
      for (const auto& link : links_)
        out.gauge("gpu_link_up", {std::to_string(link.number)}, link.is_up);
    });
    link_health_.give(out, [&] {
      inspect_nvlink_health(calls, links_);
      inspect_c2c_links(calls);
    });
    board_.inspect(calls);
  }

  std::shared_ptr<Gpu> gpu_;
  CardPower power_;
  std::optional<Processes> processes_;
  std::weak_ptr<Session> session_;  // to which the handle belongs
  Handle device_ = nullptr;
  SlowFacts health_{Seconds{10}};
  SlowFacts states_{Seconds{60}};
  SlowFacts link_health_{Seconds{300}};
  std::vector<NvLink> links_;
  Board board_;
};

}  // namespace

std::unique_ptr<Probe> make_background_probe(std::shared_ptr<Gpu> gpu, bool with_processes) {
  return std::make_unique<BackgroundProbe>(std::move(gpu), with_processes);
}

}  // namespace gputally::nvml
