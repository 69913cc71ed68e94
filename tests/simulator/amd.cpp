// amdgpu, whose gauges are means over the last 10 ms, and ROCm's KFD.

#include <algorithm>

#include <fmt/format.h>

#include "tests/simulator/drm_card.h"

namespace gputally::simulator {
namespace {

class AmdDriver : public DrmDriver {
 public:
  AmdDriver(const Amd& model, Host& simulated)
      : DrmDriver(simulated, "amdgpu", model.sleep, 5), model_(model) {
    for (std::size_t card = 0; card < host.truth.of_card.size(); ++card) {
      plug(card, model.is_mi250 ? "1002:740C" : "1002:73BF");
      host.tree.write(device(card), {{"serial_number", "692251001124"},
                                     {"hwmon/hwmon0/power1_cap", "300000000"}});
      make_sensor(device(card) / "gpu_busy_percent", [this, card] { return 100 * load(card); });
      make_sensor(device(card) / "hwmon/hwmon0/power1_average",
                  [this, card] { return card == 0 ? 1e6 * watts() : 0; });
      host.make_live_file(device(card) / "mem_info_vram_used",
                          [this] { return std::to_string(host.holding.size() * program_bytes); });
      if (model.kfd == Kfd::topology_denied) continue;
      host.tree.write(
          fmt::format("sys/class/kfd/kfd/topology/nodes/{}", card + 1),
          {{"gpu_id", std::to_string(kfd_id(card))},
           {"properties", fmt::format("location_id {}\ndomain 0\n", (3 + card) << 8U)}});
    }
  }

  void open(std::size_t program) override {
    DrmDriver::open(program);
    const Program& one = host.truth.programs[program];
    if (!one.uses_rocm) return;
    host.tree.link(Host::folder_of(program) / "fd/4", "/dev/kfd");
    const auto id = kfd_id(one.card);
    host.tree.write(kfd_folder(program),
                    {{fmt::format("vram_{}", id), std::to_string(program_bytes)},
                     {fmt::format("sdma_{}", id), "0"}});
    if (model_.kfd != Kfd::with_occupancy) return;
    host.make_live_file(
        kfd_folder(program) / fmt::format("stats_{}/cu_occupancy", id), [this, program] {
          return fmt::format(
              "{:.0f}", 104 * host.truth.of_program[program].share_in({host.now - 1e-4, host.now}));
        });
  }

  void close(std::size_t program) override { host.tree.remove(kfd_folder(program)); }

 private:
  static constexpr std::size_t program_bytes = 2UL << 30U;

  static std::size_t kfd_id(std::size_t card) { return 5000 + card; }
  static Path kfd_folder(std::size_t program) {
    return "sys/class/kfd/kfd" / Host::folder_of(program);
  }

  double load(std::size_t card) const {
    return host.truth.of_card[card].share_in({host.now - 0.01, host.now});
  }

  double watts() {
    double all = std::normal_distribution(0.0, 1.0)(noise_);
    for (std::size_t card = 0; card < host.truth.of_card.size(); ++card)
      all += idle_watts + (busy_watts - idle_watts) * load(card);
    return all;
  }

  // An engine is left out while its time is 0, and ROCm's work is in none.
  std::string fdinfo(std::size_t program) override {
    const double seconds =
        host.truth.programs[program].uses_rocm ? 0 : host.truth.of_program[program].at(host.now);
    return fmt::format("drm-memory-vram:\t{} KiB\n", program_bytes >> 10U) +
           (seconds > 0 ? fmt::format("drm-engine-gfx:\t{:.0f} ns\n", seconds * 1e9) : "");
  }

  bool is_held_awake() const override {
    return std::any_of(host.holding.begin(), host.holding.end(),
                       [&](std::size_t program) { return host.truth.programs[program].uses_rocm; });
  }

  Amd model_;
  std::mt19937 noise_;  // NOLINT(cert-msc32-c, cert-msc51-cpp): runs must repeat
};

}  // namespace

std::unique_ptr<Driver> make_driver(const Amd& model, Host& host) {
  return std::make_unique<AmdDriver>(model, host);
}

}  // namespace gputally::simulator
