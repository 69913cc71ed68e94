// The main probe of an Apple GPU.

#include <algorithm>

#include "collectors/ioreport/accelerator.h"
#include "collectors/ioreport/energy_model.h"
#include "collectors/ioreport/gpu_states.h"

namespace gputally::ioreport {
namespace {

struct Groups {
  explicit Groups(const System& system)
      : report(system.root),
        states(system.cf, report, Quantity::busy_time, "GPU Stats"),
        energy(system.cf, report, Quantity::power, "Energy Model"),
        base_m1_energy(system.cf, report, Quantity::other, "PMP", "Energy Counters") {}

  IoReport report;
  Subscription states;
  Subscription energy;
  Subscription base_m1_energy;
};

class AppleGpuProbe : public Probe {
 public:
  explicit AppleGpuProbe(Accelerator accelerator)
      : accelerator_(std::move(accelerator)), states_(read_clock_table(*accelerator_.system)) {
    try {
      groups_.emplace(*accelerator_.system);
    } catch (const std::runtime_error& error) {
      load_failure_ = error.what();
    }
  }

  void read(Depth /*depth*/, Reading& out) override {
    report_statistics(accelerator_, out);
    if (!groups_) return out.missing({Quantity::all, "IOReport", Cause::failed, load_failure_});
    states_.report(groups_->states.sample(GpuStates::wants, out), out);

    const auto is_rail = [](std::string_view name) { return !rail_of(name).empty(); };
    auto rails = groups_->energy.sample(is_rail, out);
    const auto is_memory = [](const Channel& channel) { return rail_of(channel.name) == "dram"; };
    if (!rails.empty() && std::none_of(rails.begin(), rails.end(), is_memory)) {
      for (auto& channel : groups_->base_m1_energy.sample(is_rail, out))
        rails.push_back(std::move(channel));
    }
    energy_.report(rails, out);
  }

 private:
  Accelerator accelerator_;
  std::optional<Groups> groups_;
  std::string load_failure_;
  GpuStates states_;
  EnergyModel energy_;
};

}  // namespace

std::unique_ptr<Probe> make_apple_gpu_probe(const Accelerator& accelerator) {
  return std::make_unique<AppleGpuProbe>(accelerator);
}

}  // namespace gputally::ioreport
