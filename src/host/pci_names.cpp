#include "host/pci_names.h"

#include <fstream>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

std::optional<unsigned> hex(std::string_view text) { return parse_integer<unsigned>(text, 16); }

// Rows are "73BF,\tC0,\tAMD Radeon RX 6900 XT".
std::string find_in_amdgpu_ids(const Path& file, const PciId& id) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const auto fields = split(line, ",");
    if (fields.size() >= 3 && hex(fields[0]) == id.device && hex(fields[1]) == id.revision) {
      return std::string(
          trim(line.substr(static_cast<std::size_t>(fields[2].data() - line.data()))));
    }
  }
  return {};
}

// A vendor's row "1002  Name" is followed by its devices' rows "\t73bf  Name".
std::string find_in_pci_ids(const Path& file, const PciId& id) {
  std::ifstream lines(file);
  bool under_vendor = false;
  for (std::string buffer; std::getline(lines, buffer);) {
    const std::string_view line = buffer;
    if (line.size() < 6 || line[0] == '#') continue;
    if (line[0] != '\t') {
      if (under_vendor) break;
      under_vendor = hex(line.substr(0, 4)) == id.vendor;
    } else if (under_vendor && line[1] != '\t' && hex(line.substr(1, 4)) == id.device) {
      return std::string(trim(line.substr(5)));
    }
  }
  return {};
}

}  // namespace

const std::string& PciNames::model(const PciId& id) {
  std::string& name = models_[id];
  if (name.empty() && id.vendor == pci_vendor_amd && id.revision) {
    name = find_in_amdgpu_ids(databases_.amdgpu_ids, id);
  }
  for (const auto& file : databases_.pci_ids) {
    if (name.empty()) name = find_in_pci_ids(file, id);
  }
  if (name.empty()) name = fmt::format("{:04x}:{:04x}", id.vendor, id.device);
  return name;
}

std::string pci_vendor_name(unsigned vendor) {
  switch (vendor) {
    case 0x1022:  // its processors, and so their NPUs
    case pci_vendor_amd: return "amd";
    case pci_vendor_intel: return "intel";
    case pci_vendor_nvidia: return "nvidia";
    case 0x1e52: return "tenstorrent";
    default: return fmt::format("{:04x}", vendor);
  }
}

std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{}", domain, bus, device, function);
}

bool is_pci_address(std::string_view text) {
  const auto parts = split(text, ":.");
  return parts.size() == 4 && parts[0].size() >= 4 && hex(parts[0]) && hex(parts[1]) &&
         hex(parts[2]) && hex(parts[3]);
}

}  // namespace gputally
