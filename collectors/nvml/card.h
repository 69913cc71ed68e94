// NVIDIA cards as the PCI bus shows them, whether or not NVML works. Any thread.
#pragma once

#include "host/pci_names.h"
#include "host/runtime_power.h"

namespace gputally::nvml {

struct BusCard {
  std::string address;
  PciId id;
  std::string driver;  // empty when none is bound
};

std::vector<BusCard> find_bus_cards(const Roots& roots);

// A container that was given other GPUs sees only theirs in /proc/driver/nvidia.
bool is_hidden_from_us(const Roots& roots, const BusCard& card);

// Under CDI and Slurm it sees all there, and only /dev/nvidiaN tells which are its own.
bool is_node_withheld(const Roots& roots, const std::string& address);

// One thread at a time.
class CardPower {
 public:
  CardPower(const Roots& roots, const std::string& address);

  PowerState read();

 private:
  RuntimePower power_;
  Path driver_view_;
};

}  // namespace gputally::nvml
