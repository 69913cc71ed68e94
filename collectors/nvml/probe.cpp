// The main probe of one GPU. It holds NVML open, except while the GPU is left alone to sleep.

#include "collectors/nvml/card.h"
#include "collectors/nvml/gpu.h"
#include "collectors/nvml/history.h"
#include "collectors/nvml/host_links.h"
#include "collectors/nvml/mig.h"
#include "collectors/nvml/nvlinks.h"
#include "collectors/nvml/sensors.h"
#include "collectors/nvml/throttling.h"
#include "collectors/nvml/xid.h"
#include "model/slow_facts.h"

namespace gputally::nvml {
namespace {

Identity read_identity(Calls& calls) {
  std::array<char, 81> version{};
  calls.api.driver_version(version.data(), version.size() - 1);
  const auto index = calls.get("identity", calls.api.index);
  const auto minor = calls.get("identity", calls.api.minor_number);
  return {
      .model = calls.text("identity", calls.api.name, calls.device),
      .driver_version = version.data(),
      .uuid = calls.text("identity", calls.api.uuid, calls.device),
      .index = index ? std::to_string(*index) : "",
      .nodes = minor ? std::vector{"nvidia" + std::to_string(*minor)} : std::vector<std::string>{}};
}

// What lasts as long as one handle to the GPU. The session comes first, so that it goes last.
struct Connection {
  Connection(std::shared_ptr<Session> open_session, Calls& calls, const Identity& identity)
      : session(std::move(open_session)),
        device(calls.device),
        xids(calls),
        nvlinks(list_nvlinks(calls)),
        throttling(identity.driver_version, calls.out.time),
        slices(identity.nodes.empty() ? "" : identity.nodes.front()) {
    if (has_gpm(calls))
      gpm.emplace(calls.api, std::nullopt, calls.out.time, count_c2c_links(calls) > 0);
  }

  std::shared_ptr<Session> session;
  Handle device;
  XidListener xids;
  std::vector<NvLink> nvlinks;
  Throttling throttling;
  SlowFacts limits{Seconds{60}};
  std::optional<Gpm> gpm;
  Slices slices;
  bool may_have_module = true;
};

class MainProbe : public Probe {
 public:
  explicit MainProbe(std::shared_ptr<Gpu> gpu)
      : gpu_(std::move(gpu)), power_(gpu_->roots, gpu_->address) {}

  PowerState power_state() override {
    const PowerState state = power_.read();
    may_suspend_ = state.autosuspend_delay.has_value();
    return state;
  }

  void read(Depth depth, Reading& out) override {
    auto handed_over = gpu_->exchange_session(nullptr);
    if (depth == Depth::passive) return release();
    if (connection_) connection_->xids.drain(out);
    try {
      if (!connection_ || gpu_->is_lost) connect(out);
      read_device(depth, out);
    } catch (const std::runtime_error& error) {
      out.lost = error.what();
    }
    if (!out.xids.empty()) gpu_->has_new_xid = true;
    gpu_->is_lost = out.lost.has_value();
  }

  void release() override { connection_.reset(); }

 private:
  // The old connection is kept until there is a new one, for the events that it may still get.
  void connect(Reading& out) {
    auto session = gpu_->library->session();
    Calls calls(session->api, session->find(gpu_->address, gpu_->index), out);
    auto identity = read_identity(calls);
    auto connection = std::make_unique<Connection>(std::move(session), calls, identity);
    if (out.lost) return;
    if (!identity.model.empty() || !identity.uuid.empty()) out.identity = std::move(identity);
    connection_ = std::move(connection);
    connection_->xids.drain(out);
    history_.restart(out.time);
    gpu_->has_traffic_counters = connection_->gpm.has_value();
  }

  void read_device(Depth depth, Reading& out) {
    if (out.lost) return;
    Calls calls(connection_->session->api, connection_->device, out);
    const MemoryUse memory = read_memory(calls, calls.device);
    out.gauge("gpu_memory_used_bytes", {"vram"}, memory.used);
    gpu_->used_bytes = memory.used.value_or(-1);
    const bool is_full = depth == Depth::full;
    side_engines_.sample(calls, memory.used, is_full);
    const auto utilization = sample_load(calls);
    const bool counts_energy = sample_power(calls, is_full);
    calls.judge_silence();
    history_.sample(calls, utilization);
    out.is_dear = counts_energy && history_.is_flowing() && !may_suspend_;
    connection_->throttling.sample(calls, is_full);
    sample_performance_state(calls, performance_states_);
    if (is_full) inspect(calls, memory);
    if (auto& gpm = connection_->gpm; gpm && (is_full || gpm->is_due(out.time))) gpm->sample(calls);
    connection_->slices.sample(calls);
  }

  void inspect(Calls& calls, const MemoryUse& memory) {
    calls.out.gauge("gpu_memory_size_bytes", {"vram"}, memory.size);
    calls.out.gauge("gpu_memory_reserved_bytes", {"vram"}, memory.reserved);
    inspect_heat(calls);
    inspect_clocks(calls);
    inspect_power(calls, connection_->may_have_module);
    connection_->limits.give(calls.out, [&] {
      inspect_limits(calls);
      if (!memory.is_unified) inspect_pcie_limits(calls);
    });
    // Such a GPU shares a package with the CPU, and reports a link that it does not have.
    if (memory.is_unified) {
      calls.out.gauge("gpu_memory_unified_info", {}, 1);
    } else {
      inspect_pcie_link(calls);
    }
    inspect_nvlink_traffic(calls, connection_->nvlinks);
    connection_->slices.inspect(calls, connection_->gpm.has_value());
    explain_mig_refusals(calls);
  }

  std::shared_ptr<Gpu> gpu_;
  CardPower power_;
  std::unique_ptr<Connection> connection_;
  bool may_suspend_ = false;
  History history_;
  SideEngines side_engines_;
  std::set<std::uint64_t> performance_states_;
};

}  // namespace

std::unique_ptr<Probe> make_main_probe(std::shared_ptr<Gpu> gpu) {
  return std::make_unique<MainProbe>(std::move(gpu));
}

}  // namespace gputally::nvml
