// Finds the GPUs and NPUs in sysfs, reading only files that never wake them. Any thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/pci_names.h"
#include "host/time.h"
#include "model/identity.h"

namespace gputally::drm {

struct Card {
  Roots roots;
  std::string name;  // the PCI address, else the platform device's name
  Path device;       // with links resolved
  Path node;         // its entry in class/drm, accel, tenstorrent or devfreq
  Kind kind = Kind::gpu;
  std::optional<unsigned> number;
  std::vector<std::string> nodes;  // its names in /dev/dri or /dev/accel
  std::string driver;
  std::optional<PciId> pci;
  std::string compatible;  // a platform device's model, as "rockchip,rk3588-mali"
  Path devfreq;            // the folder with its core clock, on a system-on-chip
  // The device with which it shares a meter: an MI250's other die, or the GPU beside an AMD NPU.
  Path neighbour;
  unsigned virtual_functions = 0;      // that are switched on, for this machine or its guests
  std::vector<std::string> functions;  // the addresses of those that this machine uses
  bool has_visible_clients = false;    // on Intel: all work is in counters that we can read

  bool has_address(std::string_view address) const;
};

// Throws std::system_error when sysfs cannot be listed.
std::vector<Card> find_cards(const Roots& roots);

bool is_intel_gpu(const Card& card);

// What the driver uses where the kernel does not say.
Seconds usual_autosuspend_delay(const Card& card);

}  // namespace gputally::drm
