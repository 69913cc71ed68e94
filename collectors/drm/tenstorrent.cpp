// Tenstorrent's cards: hwmon and a few files beside it. They tell no busy time. The device node is
// never opened, since that powers the chip up.

#include "collectors/drm/driver.h"
#include "collectors/drm/hwmon.h"
#include "collectors/drm/pcie.h"

namespace gputally::drm {
namespace {

class Tenstorrent : public Driver {
 public:
  explicit Tenstorrent(const Card& card)
      : hwmon_(card.device, std::nullopt),
        power_(hwmon_),
        power_limit_(hwmon_.file("power1_max", Quantity::other)),
        temperature_limit_(hwmon_.file("temp1_max", Quantity::other)),
        clock_(card.node, "tt_aiclk", Quantity::clocks),
        heartbeat_(card.node, "tt_heartbeat", Quantity::other),
        link_(card.device) {}

  void sample(Pass& pass) override {
    Reading& out = pass.out;
    out.sensors_fail_together = true;
    hwmon_.inspect(pass);  // on every tick, for the voltage by which the power is judged
    out.gauge("gpu_power_watts", {}, power_.watts(pass));
    check_heartbeat(pass);
  }

  void inspect(Pass& pass) override {
    Reading& out = pass.out;
    out.gauge("gpu_power_limit_watts", {}, power_limit_.divided(pass, 1e6));
    out.gauge("gpu_temperature_limit_celsius", {"core"}, temperature_limit_.divided(pass, 1e3));
    out.gauge("gpu_clock_hertz", {"core"}, clock_.multiplied(pass, 1e6));
    link_.inspect(pass);
  }

 private:
  // The firmware publishes the sensors, which keep their last values when it stops.
  void check_heartbeat(Pass& pass) {
    constexpr Seconds patience{10};
    const auto beats = heartbeat_.count(pass);
    if (!beats || std::exchange(beats_, beats) != beats) beaten_at_ = pass.out.time;
    if (pass.out.time - beaten_at_ > patience)
      pass.out.lost = "its firmware's heartbeat has stopped";
  }

  Hwmon hwmon_;
  PowerSensor power_;
  Sensor power_limit_;
  Sensor temperature_limit_;
  Sensor clock_;
  Sensor heartbeat_;
  LinkFiles link_;
  std::optional<std::uint64_t> beats_;
  Instant beaten_at_;
};

}  // namespace

std::unique_ptr<Driver> make_tenstorrent(const Card& card) {
  return std::make_unique<Tenstorrent>(card);
}

}  // namespace gputally::drm
