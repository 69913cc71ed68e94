// A sysfs tree with cards in it, read through the real collector.
#pragma once

#include "collectors/drm/drm.h"
#include "tests/fakes/tree.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {

struct Machine : VirtualRuntime {
  // `place` is the device's path under sys/devices. It becomes the card that `set` writes to.
  void plug(const Path& place, const std::string& uevent, const Files& files) {
    device = "sys/devices" / place;
    node = device / "drm" / ("card" + std::to_string(cards++));
    tree.write(device / "uevent", uevent);
    tree.link(node / "device", device);
    tree.link("sys/class/drm" / node.filename(), node);
    set(files);
  }

  void plug_pci(const std::string& driver, const std::string& id, const Files& files,
                const Path& place = "pci0000:00/0000:03:00.0") {
    plug(place,
         "DRIVER=" + driver + "\nPCI_ID=" + id + "\nPCI_SLOT_NAME=" + place.filename().string() +
             "\n",
         files);
  }

  // The card's own switch, with the given link at the slot.
  static Path behind_switch(const Tree& tree, const std::string& vendor, const Files& slot_link) {
    const Path upstream = "pci0000:00/0000:00:01.0/0000:01:00.0";
    const Files bridge{{"class", "0x060400\n"}, {"vendor", vendor}};
    tree.write("sys/devices" / upstream, bridge);
    tree.write("sys/devices" / upstream, slot_link);
    tree.write("sys/devices" / upstream / "0000:02:01.0", bridge);
    return upstream / "0000:02:01.0/0000:03:00.0";
  }

  void set(const Files& files) const { tree.write(device, files); }

  Context context() const {
    return {tree.roots(),
            {{}, tree.root() / "amdgpu.ids"},
            workloads,
            std::make_shared<ProcessTable>(tree.roots(), workloads)};
  }

  std::vector<Device> discover() const {
    Search search;
    return drm::collector().make(context())->discover(search).devices;
  }

  Page start(bool name_gpus = false) {
    add({"drm", [this] { return drm::collector().make(context()); }});
    return scrape(name_gpus);
  }

  Tree tree;
  Path device;
  Path node;
  int cards = 0;
  WorkloadSettings workloads{.enabled = false};
};

inline Files link_files(const std::string& speed, const std::string& width,
                        const std::string& max_speed, const std::string& max_width) {
  return {{"current_link_speed", speed + " GT/s PCIe\n"},
          {"current_link_width", width},
          {"max_link_speed", max_speed + " GT/s PCIe\n"},
          {"max_link_width", max_width}};
}

// A gpu_metrics table as the driver starts it: all ones.
class Table {
 public:
  Table(std::size_t format, std::size_t content, std::size_t size) : bytes_(size, '\xFF') {
    set(0, size).set(2, format, 1).set(3, content, 1);
  }

  Table& set(std::size_t offset, std::uint64_t value, std::size_t width = 2) {
    for (std::size_t i = 0; i < width; ++i)
      bytes_.at(offset + i) = static_cast<char>(value >> (8 * i));
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace gputally::test
