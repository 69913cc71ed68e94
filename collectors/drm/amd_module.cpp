#include "collectors/drm/amd_module.h"

#include <algorithm>
#include <map>

namespace gputally::drm {

bool is_die_of_module(const Card& card) {
  return card.driver == "amdgpu" && card.pci &&
         (card.pci->device == 0x7408 || card.pci->device == 0x740C);
}

void pair_dies(std::vector<Card>& cards) {
  std::map<std::string, std::vector<Card*>> by_serial;
  for (Card& card : cards) {
    if (!is_die_of_module(card)) continue;
    auto serial = read_text(card.device / "serial_number");
    if (serial.empty()) serial = read_text(card.device / "unique_id");
    if (!serial.empty()) by_serial[serial].push_back(&card);
  }
  for (const auto& [serial, dies] : by_serial) {
    if (dies.size() != 2) continue;
    dies[0]->neighbour = dies[1]->device;
    dies[1]->neighbour = dies[0]->device;
  }
}

Module::Module(const Card& card)
    : is_paired_(!card.neighbour.empty()),
      other_busy_(card.neighbour, "gpu_busy_percent", Quantity::power),
      other_power_(Hwmon(is_paired_ ? card.neighbour : card.device, std::nullopt)) {}

// Each die has half of the idle power, and of the rest as much as it has of the load.
std::optional<double> Module::share_power(std::optional<double> watts,
                                          std::optional<double> utilization, Pass& pass) {
  constexpr double usual_idle_watts = 90;
  if (!is_paired_) {
    if (watts > 0) return watts;
    pass.out.missing({Quantity::power, "power", Cause::unsupported,
                      "its module's meter is on another die, which cannot be found"});
    return std::nullopt;
  }
  // The other die's faults are not this one's.
  Reading others{.time = pass.out.time};
  Pass other_pass{others};
  const auto other_utilization = other_busy_.divided(other_pass, 100);
  const auto whole = std::max(watts, other_power_.watts(other_pass));
  if (watts > 0) pass.out.gauge("gpu_rail_power_watts", {"module"}, watts);
  if (!(whole > 0) || !utilization) return std::nullopt;

  const double load = *utilization + other_utilization.value_or(0);
  if (load <= 0) {
    idle_watts_ = std::min(*whole, 1.001 * idle_watts_.value_or(*whole));
    return *whole / 2;
  }
  const double idle = std::min(idle_watts_.value_or(usual_idle_watts), *whole);
  return idle / 2 + (*whole - idle) * *utilization / load;
}

}  // namespace gputally::drm
