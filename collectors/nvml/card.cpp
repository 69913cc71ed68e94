#include "collectors/nvml/card.h"

#include <unistd.h>

#include "host/text.h"

namespace gputally::nvml {

std::vector<BusCard> find_bus_cards(const Roots& roots) {
  std::vector<BusCard> cards;
  for (const auto& address : list_names(roots.sysfs / "bus/pci/devices")) {
    const Path device = roots.sysfs / "bus/pci/devices" / address;
    const auto hex = [&](const char* file) {
      return parse_integer<unsigned>(read_text(device / file), 16).value_or(0);
    };
    constexpr unsigned display_controller = 3;
    if (hex("vendor") != pci_vendor_nvidia || hex("class") >> 16U != display_controller) continue;
    if (is_present(device / "physfn")) continue;  // a virtual function, which is part of a GPU
    std::error_code unbound;
    std::string driver =
        std::filesystem::read_symlink(device / "driver", unbound).filename().string();
    if (driver.empty())
      driver = find_value(read_text(device / "uevent"), "DRIVER", "=").value_or("");
    cards.push_back({to_lower(address), {pci_vendor_nvidia, hex("device"), {}}, driver});
  }
  return cards;
}

bool is_hidden_from_us(const Roots& roots, const BusCard& card) {
  const Path gpus = roots.procfs / "driver/nvidia/gpus";
  return card.driver == "nvidia" && is_present(gpus) && !is_present(gpus / card.address);
}

// access() asks the device cgroup too, and unlike open() does not wake the GPU.
bool is_node_withheld(const Roots& roots, const std::string& address) {
  const auto about = read_text(roots.procfs / "driver/nvidia/gpus" / address / "information");
  const auto minor = parse_integer<unsigned>(find_value(about, "Device Minor", ":").value_or(""));
  if (!minor) return false;
  const Path node = roots.devfs / ("nvidia" + std::to_string(*minor));
  return ::access(node.string().c_str(), R_OK | W_OK) != 0;
}

CardPower::CardPower(const Roots& roots, const std::string& address)
    : power_(roots.sysfs / "bus/pci/devices" / address, Seconds{5}),
      driver_view_(roots.procfs / "driver/nvidia/gpus" / address / "power") {}

// Tuning tools set "auto" on servers too, where the driver never suspends the GPU. Resting there
// would only lose XID events.
PowerState CardPower::read() {
  PowerState state = power_.read();
  if (!state.autosuspend_delay) return state;
  const auto view = read_text(driver_view_);
  if (!find_value(view, "Runtime D3 status", ":").value_or("Enabled").starts_with("Enabled")) {
    state.autosuspend_delay.reset();
  }
  return state;
}

}  // namespace gputally::nvml
