// Names for PCI ids, from the pci.ids and amdgpu.ids databases. One thread at a time.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/file.h"

namespace gputally {

inline constexpr unsigned pci_vendor_amd = 0x1002;
inline constexpr unsigned pci_vendor_intel = 0x8086;
inline constexpr unsigned pci_vendor_nvidia = 0x10de;

struct PciId {
  unsigned vendor = 0;
  unsigned device = 0;
  std::optional<unsigned> revision;

  auto operator<=>(const PciId&) const = default;
};

struct PciDatabases {
  std::vector<Path> pci_ids{
      "/usr/share/misc/pci.ids",                // Debian and Ubuntu
      "/usr/share/hwdata/pci.ids",              // Red Hat's kin, Amazon Linux, Arch and Gentoo
      "/usr/share/pci.ids",                     // SUSE and Yocto
      "/usr/share/pci.ids.d/pci.ids.dist",      // older SUSE
      "/var/lib/pciutils/pci.ids",              // where some send update-pciids
      "/usr/local/share/pci.ids",               // pciutils built by hand
      "/run/current-system/sw/share/pci.ids"};  // NixOS
  Path amdgpu_ids = "/usr/share/libdrm/amdgpu.ids";
};

class PciNames {
 public:
  explicit PciNames(PciDatabases databases) : databases_(std::move(databases)) {}

  // The id itself ("1002:7550") for a card newer than the databases.
  const std::string& model(const PciId& id);

 private:
  PciDatabases databases_;
  std::map<PciId, std::string> models_;
};

// "amd", "intel" or "nvidia"; else the id in hexadecimal.
std::string pci_vendor_name(unsigned vendor);

// "0000:03:00.0"
std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function);
bool is_pci_address(std::string_view text);

}  // namespace gputally
