// i915 and xe. The GPU enters RC6 10 ms after its last work, unless an xe engine event is open.

#include <fmt/format.h>

#include "tests/fakes/intel_kernel.h"
#include "tests/simulator/drm_card.h"

namespace gputally::simulator {
namespace {

class IntelDriver : public DrmDriver {
 public:
  IntelDriver(const Intel& model, Host& simulated)
      : DrmDriver(simulated, model.is_xe ? "xe" : "i915", model.sleep, model.is_xe ? 1 : 10),
        is_xe_(model.is_xe) {
    plug(0, is_xe_ ? "8086:E20B" : "8086:56A5");
    host.tree.write(device(0) / "hwmon/hwmon0/power1_max", "300000000");
    make_sensor(device(0) / "hwmon/hwmon0/energy1_input", [this] {
      return 1e6 *
             (1 + idle_watts * (host.now - suspended_seconds) + (busy_watts - idle_watts) * busy());
    });
    make_sensor(device(0) / (is_xe_ ? "tile0/gt0/gtidle/idle_residency_ms"
                                    : "drm/card0/gt/gt0/rc6_residency_ms"),
                [this] { return 1e3 * rc6_seconds; });
    host.tree.write(
        fmt::format("sys/bus/event_source/devices/{}_0000_03_00.0", is_xe_ ? "xe" : "i915"),
        {{"type", "12\n"}, {"events/rcs0-busy", "config=0x0\n"}});
    if (!model.has_pmu) kernel_.perf_errno = EACCES;
  }

  void before_reading() override {
    const auto ticks = [](double seconds) { return static_cast<std::uint64_t>(seconds * 1e9); };
    kernel_.counts = {{is_xe_ ? 2 : 0, ticks(busy())}, {3, ticks(host.now)}};
    kernel_.publish();
    is_checked_ = false;
  }

  void pass(Span span) override {
    if (!std::exchange(is_checked_, true)) has_forcewake_ = is_xe_ && kernel_.open_events() > 0;
    DrmDriver::pass(span);
    if (host.truth.of_card[0].share_in({span.from - 0.01, span.to}) > 1e-6) return;
    possible_rc6_seconds += span.to - span.from;
    if (!has_forcewake_) rc6_seconds += span.to - span.from;
  }

 private:
  static constexpr double cycles_per_second = 19.2e6;

  double busy() const { return host.truth.of_card[0].at(host.now); }

  std::string fdinfo(std::size_t program) override {
    const double seconds = host.truth.of_program[program].at(host.now);
    if (!is_xe_) return fmt::format("drm-engine-render:\t{:.0f} ns\n", seconds * 1e9);
    touch();
    return fmt::format("drm-cycles-rcs:\t{:.0f}\ndrm-total-cycles-rcs:\t{:.0f}\n",
                       seconds * cycles_per_second, host.now * cycles_per_second);
  }

  bool is_held_awake() const override { return has_forcewake_; }

  bool is_xe_;
  test::IntelKernel kernel_;
  bool is_checked_ = false;
  bool has_forcewake_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_driver(const Intel& model, Host& host) {
  return std::make_unique<IntelDriver>(model, host);
}

}  // namespace gputally::simulator
