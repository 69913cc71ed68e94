#include "collectors/drm/pcie.h"

#include <algorithm>

#include "host/text.h"

namespace gputally::drm {
namespace {

struct ErrorFile {
  const char* name;
  std::string_view total_row;
  std::string_view severity;
};
constexpr std::array<ErrorFile, 3> error_files{
    {{"aer_dev_correctable", "TOTAL_ERR_COR", "correctable"},
     {"aer_dev_nonfatal", "TOTAL_ERR_NONFATAL", "nonfatal"},
     {"aer_dev_fatal", "TOTAL_ERR_FATAL", "fatal"}}};

// "16.0 GT/s PCIe", or "Unknown" on an integrated GPU.
Link read_link(Pass& pass, Sensor& speed, Sensor& width) {
  const auto text = speed.bytes(pass).value_or("");
  return make_link(parse_decimal(text.substr(0, text.find("GT/s"))), width.divided(pass, 1));
}

bool is_bridge_of(const Path& function, unsigned vendor) {
  const auto pci_class = parse_integer<unsigned>(read_text(function / "class"), 16);
  return pci_class && *pci_class >> 8U == 0x0604 &&
         parse_integer<unsigned>(read_text(function / "vendor"), 16).value_or(vendor) == vendor;
}

}  // namespace

Link make_link(std::optional<double> gigatransfers, std::optional<double> width) {
  constexpr std::array speeds{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  Link link;
  if (const auto* found = std::find(speeds.begin(), speeds.end(), gigatransfers);
      found != speeds.end()) {
    link.generation = static_cast<double>(found - speeds.begin() + 1);
  }
  if (width > 0 && width < 255) link.width = width;  // 255 is the kernel's "unknown"
  return link;
}

void report_link(Reading& out, const Link& current, const Link& best) {
  out.gauge("gpu_pcie_link_generation", {}, current.generation);
  out.gauge("gpu_pcie_link_width", {}, current.width);
  out.gauge("gpu_pcie_link_max_generation", {}, best.generation);
  out.gauge("gpu_pcie_link_max_width", {}, best.width);
}

LinkFiles::LinkFiles(const Path& function)
    : speed_(function, "current_link_speed", Quantity::pcie_link),
      width_(function, "current_link_width", Quantity::pcie_link),
      max_speed_(function, "max_link_speed", Quantity::pcie_link),
      max_width_(function, "max_link_width", Quantity::pcie_link) {}

Link LinkFiles::current(Pass& pass) { return read_link(pass, speed_, width_); }

Link LinkFiles::best(Pass& pass) {
  if (!best_.generation || !best_.width) best_ = read_link(pass, max_speed_, max_width_);
  return best_;
}

Path find_upstream_port(const Card& card) {
  const Path downstream = card.device.parent_path();
  const Path upstream = downstream.parent_path();
  const bool found =
      is_bridge_of(downstream, card.pci->vendor) && is_bridge_of(upstream, card.pci->vendor);
  return found ? upstream : Path{};
}

PcieErrors::PcieErrors(const Path& function) {
  for (std::size_t i = 0; i < files_.size(); ++i)
    files_[i] = Sensor(function, error_files[i].name, Quantity::other);
}

void PcieErrors::read(Pass& pass) {
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const auto text = files_[i].bytes(pass);
    if (!text) continue;
    const auto total = find_value(*text, error_files[i].total_row, " ").value_or("");
    pass.out.count("gpu_pcie_errors_total", {error_files[i].severity},
                   files_[i].checked(pass, parse_integer<std::uint64_t>(total)));
  }
}

}  // namespace gputally::drm
