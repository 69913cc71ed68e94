#include "collectors/drm/card.h"

#include <algorithm>
#include <map>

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
std::optional<Card> describe(const Roots& roots, const Path& node, const char* link = "device") {
  Card card{.roots = roots, .device = real_path(node / link), .node = node};
  if (card.device.empty()) return std::nullopt;
  card.nodes = list_names(card.device / "drm");
  if (card.nodes.empty()) card.nodes = list_names(card.device / "accel");
  const auto uevent = read_text(card.device / "uevent");
  card.driver = find_value(uevent, "DRIVER", "=").value_or("");
  if (card.driver.empty()) card.driver = real_path(card.device / "driver").filename().string();
  card.compatible = find_value(uevent, "OF_COMPATIBLE_0", "=").value_or("");

  const auto slot = find_value(uevent, "PCI_SLOT_NAME", "=").value_or("");
  card.name = is_pci_address(slot) ? std::string(slot) : card.device.filename().string();
  if (is_pci_address(card.name)) {
    card.name = to_lower(card.name);
    card.pci = read_pci_id(card.device, uevent);
    card.virtual_functions =
        parse_integer<unsigned>(read_text(card.device / "sriov_numvfs")).value_or(0);
  } else if (const auto names = list_names(card.device / "devfreq"); !names.empty()) {
    card.devfreq = card.device / "devfreq" / names.front();
  }
  if (is_one_of(card.driver, {"intel_vpu", "amdxdna", "RKNPU", "tenstorrent"}))
    card.kind = Kind::npu;
  return card;
}

// Display controllers and virtual adapters have DRM cards too.
bool is_gpu(const Card& card) {
  if (card.name.starts_with("amdgpu_xcp")) return false;  // a partition of an Instinct GPU
  if (is_one_of(card.driver, {"amdgpu", "radeon", "i915", "xe", "nouveau", "nvidia", "panfrost",
                              "panthor", "lima", "v3d", "etnaviv", "asahi", "powervr"})) {
    return true;
  }
  if (is_one_of(card.driver, {"ast", "mgag200", "qxl", "virtio-pci", "virtio_gpu", "vmwgfx", "vkms",
                              "evdi", "simple-framebuffer", "simpledrm", "vc4", "vc4-drm"})) {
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

std::optional<Card> describe_devfreq(const Roots& roots, const Path& node) {
  // Thor's GPU is on PCI, and has a child device for each clock.
  const bool is_thor = node.filename() == "gpu-gpc-0";
  auto card = describe(roots, node, is_thor ? "device/.." : "device");
  if (!card || !(is_thor || card->kind == Kind::npu || is_gpu_node(node))) return std::nullopt;
  card->devfreq = node;
  return card;
}

// A virtual function is a share of its card. Where the card's own driver is not one of ours, its
// first function stands for it.
void fold_virtual_functions(std::vector<Card>& cards) {
  std::map<Path, Card*> by_device;
  for (Card& card : cards) by_device[card.device] = &card;
  for (Card& card : cards) {
    const Path physical = card.pci ? real_path(card.device / "physfn") : Path{};
    if (physical.empty()) continue;
    Card& whole = *by_device.try_emplace(physical, &card).first->second;
    if (&whole == &card) continue;
    whole.nodes.insert(whole.nodes.end(), card.nodes.begin(), card.nodes.end());
    whole.functions.push_back(std::exchange(card.name, {}));
  }
  std::erase_if(cards, [](const Card& card) { return card.name.empty(); });
}

}  // namespace

bool Card::has_address(std::string_view address) const {
  return address == name ||
         std::find(functions.begin(), functions.end(), address) != functions.end();
}

std::vector<Card> find_cards(const Roots& roots) {
  std::vector<Card> cards;
  const auto add = [&](Card card) {
    const auto same = std::find_if(cards.begin(), cards.end(),
                                   [&](const Card& other) { return other.name == card.name; });
    if (same == cards.end()) return cards.push_back(std::move(card));
    if (same->devfreq.empty()) same->devfreq = card.devfreq;
  };
  for (const auto& [group, prefix] :
       {std::pair{"drm", "card"}, {"accel", "accel"}, {"tenstorrent", "tenstorrent!"}}) {
    const Path folder = roots.sysfs / "class" / group;
    for (const auto& name : list_class(folder)) {
      const auto number = number_between(name, prefix);
      auto card = number ? describe(roots, folder / name) : std::nullopt;
      if (!card || !(card->kind == Kind::npu || (name.starts_with("card") && is_gpu(*card))))
        continue;
      card->number = number;
      add(std::move(*card));
    }
  }
  for (const auto& name : list_class(roots.sysfs / "class/devfreq")) {
    if (auto card = describe_devfreq(roots, roots.sysfs / "class/devfreq" / name))
      add(std::move(*card));
  }
  fold_virtual_functions(cards);
  return cards;
}

bool is_intel_gpu(const Card& card) { return card.driver == "i915" || card.driver == "xe"; }

Seconds usual_autosuspend_delay(const Card& card) {
  if (card.driver == "xe") return Seconds{1};
  return Seconds{card.driver == "i915" ? 10 : 5};
}

}  // namespace gputally::drm
