#include "tests/collectors/drm/machine.h"

namespace gputally::test {

TEST_CASE_METHOD(Machine, "sixteen cards are told apart by PCI address") {
  for (int i = 0; i < 16; ++i) {
    plug_pci("amdgpu", "1002:74A1", {{"gpu_busy_percent", std::to_string(i)}},
             "pci0000:00/0000:" + std::to_string(80 - i) + ":00.0");
  }
  const auto page = start(true);
  CHECK(page.count("gpu_up") == 16);
  CHECK(page[R"(gpu_utilization_ratio{gpu="0000:65:00.0"})"] == 0.15);
}

TEST_CASE_METHOD(Machine, "connectors, display chips and partitions are no GPUs") {
  plug_pci("amdgpu", "1002:74A1", {});
  tree.link("sys/class/drm/card0-DP-1", node);
  tree.link("sys/class/drm/renderD128", node);
  plug_pci("ast", "1A03:2000", {}, "pci0000:00/0000:04:00.0");
  plug_pci("virtio-pci", "1AF4:1050", {{"drm/renderD129/dev", ""}}, "pci0000:00/0000:05:00.0");
  plug("platform/amdgpu_xcp_0", "DRIVER=amdgpu\n", {});
  plug("platform/simple-framebuffer.0", "DRIVER=simple-framebuffer\n", {});
  plug("platform/display-subsystem", "DRIVER=rockchip-drm\n", {});
  CHECK(start(true).count("gpu_up") == 1);
}

TEST_CASE_METHOD(Machine, "a card that its driver has left behind is down") {
  plug("pci0000:00/0000:03:00.0", "PCI_ID=1002:5159\nPCI_SLOT_NAME=0000:03:00.0\n",
       {{"drm/renderD128/dev", "226:128\n"}});
  CHECK(start()["gpu_up"] == 0);
}

TEST_CASE_METHOD(Machine, "a card that has failed to resume is down, and not idle") {
  plug_pci("amdgpu", "1002:73BF",
           {{"gpu_busy_percent", "0\n"}, {"power/runtime_status", "error\n"}});
  start();
  tick(5);
  CHECK(scrape()["gpu_up"] == 0);
  CHECK_FALSE(scrape().has("gpu_idle_seconds_total"));
  set({{"power/runtime_status", "active\n"}});
  tick(2);
  CHECK(scrape()["gpu_up"] == 1);
}

TEST_CASE_METHOD(Machine, "the serial number stays while its file cannot be read") {
  plug_pci("amdgpu", "1002:73BF", {{"unique_id", "00ab\n"}});
  Search search;
  const auto source = drm::collector().make(context());
  CHECK(source->discover(search).devices.at(0).identity.uuid == "00ab");
  tree.remove(device / "unique_id");
  set({{"unique_id/which reads as an error", ""}});
  CHECK(source->discover(search).devices.at(0).identity.uuid == "00ab");
}

TEST_CASE_METHOD(Machine, "a driver we have never met gives what hwmon has") {
  plug_pci("newgpu", "1ED5:0222", {{"hwmon/hwmon9/temp1_input", "51000\n"}});
  const auto page = start();
  CHECK(page.has(
      R"(gpu_info{model="1ed5:0222",vendor="1ed5",driver="newgpu",index="0",kind="gpu"})"));
  CHECK(page[R"(gpu_temperature_celsius{sensor="core"})"] == 51);
}

TEST_CASE_METHOD(Machine, "identity comes from the most exact file") {
  tree.write("amdgpu.ids", "73BF,\tC0,\tRadeon Example\n");
  tree.write("proc/sys/kernel/osrelease", "6.12.9\n");
  plug_pci("amdgpu", "1002:73BF",
           {{"revision", "0xc0\n"}, {"product_name", "\n"}, {"unique_id", "00ab\n"}});
  auto identity = discover().at(0).identity;
  CHECK(identity.model == "Radeon Example");
  CHECK(identity.driver_version == "6.12.9");
  CHECK(identity.uuid == "00ab");

  tree.write("sys/module/amdgpu/version", "6.10.5\n");
  set({{"product_name", "Instinct Example\n"}, {"unique_id", "0000000000000000\n"}});
  identity = discover().at(0).identity;
  CHECK(identity.model == "Instinct Example");
  CHECK(identity.driver_version == "6.10.5");
  CHECK(identity.uuid.empty());
}

TEST_CASE_METHOD(Machine, "a garbled uevent does not lose the GPU") {
  plug("pci0000:00/0000:03:00.0", "\xFF\x01",
       {{"vendor", "0x1002\n"}, {"gpu_busy_percent", "7\n"}});
  tree.write("sys/bus/pci/drivers/amdgpu", Files{});
  tree.link(device / "driver", "sys/bus/pci/drivers/amdgpu");
  CHECK(start(true)[R"(gpu_utilization_ratio{gpu="0000:03:00.0"})"] == 0.07);
}

TEST_CASE_METHOD(Machine, "a new hwmon number is a new instance") {
  plug_pci("amdgpu", "1002:73BF", {{"hwmon/hwmon2/name", "amdgpu\n"}});
  const auto before = discover().at(0).instance;
  CHECK(discover().at(0).instance == before);
  tree.remove(device / "hwmon");
  set({{"hwmon/hwmon7/name", "amdgpu\n"}});
  CHECK(discover().at(0).instance != before);
}

}  // namespace gputally::test
