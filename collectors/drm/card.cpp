#include "collectors/drm/card.h"

#include <algorithm>

#include "host/text.h"

namespace gputally::drm {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<std::string> list_class(const Path& folder) {
  std::error_code error;
  auto names = list_names(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error(error, folder.string());
  }
  return names;
}

PciId read_pci_id(const Path& device, std::string_view uevent) {
  const auto stated = split(find_value(uevent, "PCI_ID", "=").value_or(""), ":");
  const auto id = [&](std::size_t position, const char* file) {
    const auto value =
        stated.size() == 2 ? parse_integer<unsigned>(stated[position], 16) : std::nullopt;
    return value ? *value : parse_integer<unsigned>(read_text(device / file), 16).value_or(0);
  };
  return {id(0, "vendor"), id(1, "device"),
          parse_integer<unsigned>(read_text(device / "revision"), 16)};
}

// uevent says it all; the links and id files keep a GPU known when it is unreadable.
std::optional<Card> describe(const Roots& roots, const Path& node) {
  Card card{.roots = roots, .device = real_path(node / "device"), .node = node};
  if (card.device.empty()) return std::nullopt;
  card.nodes = list_names(card.device / "drm");
  const auto uevent = read_text(card.device / "uevent");
  card.driver = find_value(uevent, "DRIVER", "=").value_or("");
  if (card.driver.empty()) card.driver = real_path(card.device / "driver").filename().string();
  card.compatible = find_value(uevent, "OF_COMPATIBLE_0", "=").value_or("");

  const auto slot = find_value(uevent, "PCI_SLOT_NAME", "=").value_or("");
  card.name = is_pci_address(slot) ? std::string(slot) : card.device.filename().string();
  if (is_pci_address(card.name)) {
    card.name = to_lower(card.name);
    card.pci = read_pci_id(card.device, uevent);
  }
  return card;
}

// Display controllers, virtual adapters and Rockchip's NPU have DRM cards too.
bool is_gpu(const Card& card) {
  if (card.name.starts_with("amdgpu_xcp")) return false;  // a partition of an Instinct GPU
  if (is_one_of(card.driver, {"amdgpu", "radeon", "i915", "xe", "nouveau", "nvidia", "panfrost",
                              "panthor", "lima", "v3d", "etnaviv", "asahi", "powervr"})) {
    return true;
  }
  if (is_one_of(card.driver,
                {"ast", "mgag200", "qxl", "virtio-pci", "virtio_gpu", "vmwgfx", "vkms", "evdi",
                 "simple-framebuffer", "simpledrm", "vc4", "vc4-drm", "RKNPU"})) {
    return false;
  }
  if (!card.pci) return is_present(card.device / "devfreq");
  return is_present(card.device / "hwmon") ||
         !list_numbered(card.device / "drm", "renderD").empty();
}

// Jetson has no DRM card, and Adreno's belongs to the display. devfreq also lists NPUs and memory.
bool is_gpu_node(const Path& devfreq) {
  return is_one_of(read_text(devfreq / "device/of_node/name"),
                   {"gpu", "gp10b", "gv11b", "ga10b", "gb10b"});
}

}  // namespace

std::vector<Card> find_cards(const Roots& roots) {
  std::vector<Card> cards;
  const auto add = [&](Card card) {
    const auto same = [&](const Card& other) { return other.name == card.name; };
    if (std::none_of(cards.begin(), cards.end(), same)) cards.push_back(std::move(card));
  };
  for (const auto& name : list_class(roots.sysfs / "class/drm")) {
    const auto number = number_between(name, "card");
    auto card = number ? describe(roots, roots.sysfs / "class/drm" / name) : std::nullopt;
    if (!card || !is_gpu(*card)) continue;
    card->number = number;
    add(std::move(*card));
  }
  for (const auto& name : list_class(roots.sysfs / "class/devfreq")) {
    const Path node = roots.sysfs / "class/devfreq" / name;
    if (auto card = is_gpu_node(node) ? describe(roots, node) : std::nullopt) add(std::move(*card));
  }
  return cards;
}

Seconds usual_autosuspend_delay(const Card& card) {
  if (card.driver == "xe") return Seconds{1};
  return Seconds{card.driver == "i915" ? 10 : 5};
}

Path first_folder(const Path& device, std::string_view group) {
  const auto names = list_names(device / group);
  return names.empty() ? Path{} : device / group / names.front();
}

}  // namespace gputally::drm
