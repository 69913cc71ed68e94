// Finds the GPUs in sysfs, reading only files that never wake them. Any thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/pci_names.h"
#include "host/time.h"

namespace gputally::drm {

struct Card {
  Roots roots;
  std::string name;  // the PCI address, else the platform device's name
  Path device;       // with links resolved
  Path node;         // class/drm/cardN, or class/devfreq/NAME for a GPU with no DRM card
  std::optional<unsigned> number;
  std::vector<std::string> nodes;  // its names in /dev/dri
  std::string driver;
  std::optional<PciId> pci;
  std::string compatible;            // a platform device's model, as "rockchip,rk3588-mali"
  Path other_die;                    // the device with which it shares a power meter
  bool has_visible_clients = false;  // on xe: every client's counters can be read
};

// Throws std::system_error when sysfs cannot be listed.
std::vector<Card> find_cards(const Roots& roots);

// What the driver uses where the kernel does not say.
Seconds usual_autosuspend_delay(const Card& card);

// The first folder inside DEV/<group>, as for hwmon and devfreq; empty when there is none.
Path first_folder(const Path& device, std::string_view group);

}  // namespace gputally::drm
