#include "collectors/drm/probe.h"

#include "collectors/drm/driver.h"
#include "collectors/drm/npu.h"
#include "collectors/drm/pcie.h"

namespace gputally::drm {
namespace {

std::unique_ptr<Driver> make_driver(const Card& card) {
  if (!card.pci || !card.devfreq.empty()) return make_devfreq(card);
  if (card.driver == "amdgpu") return make_amdgpu(card);
  if (is_intel_gpu(card)) return make_intel(card);
  if (card.driver == "intel_vpu") return make_intel_npu(card);
  if (card.driver == "amdxdna") return make_xdna(card);
  if (card.driver == "tenstorrent") return make_tenstorrent(card);
  return make_plain(card);
}

class CardProbe : public Probe {
 public:
  explicit CardProbe(const Card& card)
      : node_(card.node),
        is_unbound_(card.pci && card.driver.empty()),
        power_(card.device, usual_autosuspend_delay(card)),
        driver_(make_driver(card)) {
    if (card.pci) pcie_errors_.emplace(card.device);
  }

  PowerState power_state() override {
    PowerState state = power_.read();
    if (!driver_->keeps_awake()) state.autosuspend_delay.reset();
    return state;
  }

  void read(Depth depth, Reading& out) override {
    if (is_unbound_) {  // radeon leaves its card in sysfs
      out.lost = "no driver is bound to it";
      return;
    }
    Pass pass{out};
    if (depth == Depth::glance && driver_->glance(pass)) return;
    if (depth != Depth::passive) driver_->sample(pass);
    if (pass.answers == 0) out.lost = why_silent(pass);
    if (out.lost) return driver_->release();
    driver_->peek(pass);
    if (depth == Depth::full) driver_->inspect(pass);
    if ((depth == Depth::passive || depth == Depth::full) && pcie_errors_) pcie_errors_->read(pass);
  }

  void release() override { driver_->release(); }

 private:
  // A dead card keeps its files. One refusal alone may be a single broken sensor.
  std::optional<std::string> why_silent(const Pass& pass) const {
    if (!is_present(node_)) return node_.string() + " has disappeared";
    if (pass.refusals < 2) return std::nullopt;
    const Missing& example = pass.out.absences.front();
    return "every sensor fails, such as " + example.what + ": " + example.detail;
  }

  Path node_;
  bool is_unbound_;
  RuntimePower power_;
  std::unique_ptr<Driver> driver_;
  std::optional<PcieErrors> pcie_errors_;
};

}  // namespace

std::unique_ptr<Probe> make_probe(const Card& card) { return std::make_unique<CardProbe>(card); }

}  // namespace gputally::drm
