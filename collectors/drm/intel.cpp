// i915 and xe. Without the PMU, busy time is that of the clients, or else the time out of RC6.

#include "collectors/drm/driver.h"
#include "collectors/drm/hwmon.h"
#include "collectors/drm/intel_busy.h"
#include "collectors/drm/intel_gt.h"
#include "collectors/drm/intel_memory.h"
#include "collectors/drm/intel_pmu.h"
#include "collectors/drm/pcie.h"

namespace gputally::drm {
namespace {

class Intel : public Driver {
 public:
  explicit Intel(const Card& card)
      : card_(card),
        hwmon_(card.device, std::nullopt),
        card_energy_(hwmon_.channel("energy", "card", 1, "_input", Quantity::power)),
        package_energy_(hwmon_.channel("energy", "pkg", 2, "_input", Quantity::power)),
        memory_(card),
        // An Arc GPU's own function always says 2.5 GT/s x1.
        link_(find_upstream_port(card)),
        suspended_ms_(card.device, "power/runtime_suspended_time", Quantity::other) {
    for (const auto* suffix : {"_max", "_cap"}) {  // sustained, then burst
      limits_.push_back(hwmon_.channel("power", "card", 1, suffix, Quantity::other));
      limits_.push_back(hwmon_.channel("power", "pkg", 2, suffix, Quantity::other));
    }
    if (is_integrated_intel(card) && !hwmon_.exists()) integrated_energy_.emplace(card.roots);
  }

  void sample(Pass& pass) override {
    if (!engines_) find_units();
    const auto out_of_rc6 = sample_gts(gts_, pass);
    sample_energy(pass);
    memory_.sample(pass.out);
    const bool is_xe = card_.driver == "xe";
    const bool is_counted = !is_xe && engines_->sample(pass.out, retry_perf_);
    if (!is_counted && !card_.has_visible_clients) {  // theirs are exact, and keep nothing awake
      const auto awake_seconds = less_time_suspended(out_of_rc6, pass);
      if (is_xe) {
        busy_.sample_xe(*engines_, awake_seconds, retry_perf_, pass.out);
      } else {
        busy_.sample_awake(awake_seconds, pass.out);
      }
    }
    if (integrated_energy_) integrated_energy_->sample(pass.out, retry_perf_);
    retry_perf_ = false;
  }

  void inspect(Pass& pass) override {
    hwmon_.inspect(pass);
    pass.out.gauge("gpu_power_limit_watts", {}, power_limit_watts(pass, limits_));
    inspect_gts(gts_, pass);
    link_.inspect(pass);
    retry_perf_ = true;  // once per scrape: a refusal may be written to the audit log
  }

  void release() override {
    memory_.release();
    if (engines_) engines_->release();
  }

 private:
  void find_units() {
    gts_ = find_gts(card_);
    std::vector<unsigned> numbers;
    for (const auto& gt : gts_) numbers.push_back(gt.number);
    engines_.emplace(card_, std::move(numbers));
  }

  // RC6's counter stands still while the GPU is suspended.
  std::optional<double> less_time_suspended(std::optional<double> seconds, Pass& pass) {
    Reading aside{.time = pass.out.time};  // the kernel answers this even for a dead card
    Pass attempt{aside};
    const auto before = std::exchange(suspended_seconds_, suspended_ms_.divided(attempt, 1e3));
    if (!seconds || !before || !suspended_seconds_) return seconds;
    return std::max(*seconds - (*suspended_seconds_ - *before), 0.0);
  }

  // xe gives 0 when its telemetry read fails, and for a channel that the card lacks.
  static std::optional<std::uint64_t> microjoules(Sensor& sensor, Pass& pass) {
    const auto count = sensor.count(pass);
    return count == 0U ? std::nullopt : count;
  }

  // The card's figure includes the package's, so they are never added.
  void sample_energy(Pass& pass) {
    const auto card = microjoules(card_energy_, pass);
    const auto package = microjoules(package_energy_, pass);
    card_counts_ = card_counts_ || card;
    pass.out.counter("gpu_energy_joules_total", {}, card_counts_ ? card : package,
                     {.per_unit = 1e6, .epoch = card_counts_ ? 1U : 0U});
    if (card_counts_) {
      pass.out.counter("gpu_rail_energy_joules_total", {"package"}, package, {.per_unit = 1e6});
    }
  }

  Card card_;
  Hwmon hwmon_;
  Sensor card_energy_;
  Sensor package_energy_;
  bool card_counts_ = false;
  std::vector<Sensor> limits_;
  IntelMemory memory_;
  LinkFiles link_;
  std::vector<Gt> gts_;
  std::optional<IntelEngines> engines_;
  IntelBusy busy_;
  Sensor suspended_ms_;
  std::optional<double> suspended_seconds_;
  std::optional<IntegratedEnergy> integrated_energy_;
  bool retry_perf_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_intel(const Card& card) { return std::make_unique<Intel>(card); }

}  // namespace gputally::drm
