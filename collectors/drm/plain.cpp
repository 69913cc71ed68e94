#include "collectors/drm/driver.h"
#include "collectors/drm/hwmon.h"
#include "collectors/drm/pcie.h"

namespace gputally::drm {
namespace {

class Plain : public Driver {
 public:
  explicit Plain(const Card& card)
      : hwmon_(card.device, card.driver == "nouveau" ? 100 : 255),
        power_(hwmon_),
        core_clock_(hwmon_.channel("freq", "sclk", 1, "_input", Quantity::clocks)),
        // NVML knows better: a GB10 has no link, but these files show one.
        link_(card.driver == "nvidia" ? Path{} : card.device) {
    for (const char* name : {"power1_cap", "power1_max"})
      limits_.push_back(hwmon_.file(name, Quantity::other));
  }

  void sample(Pass& pass) override {
    pass.out.has_brief_gauges = true;
    pass.out.gauge("gpu_power_watts", {}, power_.watts(pass));
  }

  void inspect(Pass& pass) override {
    hwmon_.inspect(pass);
    pass.out.gauge("gpu_power_limit_watts", {}, power_limit_watts(pass, limits_));
    pass.out.gauge("gpu_clock_hertz", {"core"}, core_clock_.divided(pass, 1));
    link_.inspect(pass);
  }

 private:
  Hwmon hwmon_;
  PowerSensor power_;
  std::vector<Sensor> limits_;
  Sensor core_clock_;
  LinkFiles link_;
};

}  // namespace

std::unique_ptr<Driver> make_plain(const Card& card) { return std::make_unique<Plain>(card); }

}  // namespace gputally::drm
