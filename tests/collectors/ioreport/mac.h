// A fake Mac, read through the real loader. Every test also checks that all was released, once.
#pragma once

#include "collectors/ioreport/ioreport.h"
#include "tests/fakes/apple/mac.h"
#include "tests/fakes/tree.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {

struct Audit {
  Audit() { fake::mac() = {}; }
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;
  ~Audit() {
    CAPTURE(fake::mac().misuses);
    CHECK(fake::mac().misuses.empty());
    CHECK(fake::live_objects() + fake::live_ports() == 0);
  }
};

struct FakeMac : Audit, VirtualRuntime {
  static constexpr std::uint64_t gpu_id = 10;

  FakeMac() {
    for (const char* path :
         {"usr/lib/libIOReport.dylib", "System/Library/Frameworks/IOKit.framework/IOKit",
          "System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"}) {
      tree.link(path, FAKE_APPLE);
    }
    mac.services[1] = {"AppleSMC", "not the endpoint"};
    mac.services[2] = {"AppleSMC", "AppleSMCKeysEndpoint"};
    mac.services[3] = {"AppleARMIODevice", "uart0"};
    mac.services[gpu_id] = {
        "IOAccelerator", "", {{"IOClass", "AGXAcceleratorG16X"}, {"model", "Apple M4 Max"}}};
  }

  void set_clock_table(const std::vector<std::uint32_t>& frequencies,
                       const char* key = "voltage-states9") {
    std::string bytes(8, '\0');
    for (const auto frequency : frequencies)
      bytes.append(reinterpret_cast<const char*>(&frequency), 4).append("\x20\x03\0\0", 4);
    mac.services[4] = {"AppleARMIODevice", "pmgr", {{key, {fake::Plain::data, bytes}}}};
  }

  fake::Channel& channel(const std::string& group, const std::string& name,
                         const std::string& unit) {
    auto& channels = mac.groups[group];
    const auto found = std::find_if(channels.begin(), channels.end(),
                                    [&](const auto& other) { return other.name == name; });
    return found == channels.end() ? channels.emplace_back(fake::Channel{name, unit}) : *found;
  }

  void add_ticks(const std::string& name, const std::string& state, double ticks) {
    auto& states = channel("GPU Stats", name, "24Mticks").states;
    auto found = std::find_if(states.begin(), states.end(),
                              [&](const auto& other) { return other.first == state; });
    if (found == states.end()) found = states.emplace(found, state, 1000);
    found->second += static_cast<std::int64_t>(ticks);
  }

  std::unique_ptr<Source> source() const {
    Flags flags;
    const Collector collector = ioreport::collector(flags);
    flags.set("ioreport.root", tree.root().string());
    return collector.make({});
  }

  Page start(bool name_gpus = false) {
    add({"ioreport", [this] { return source(); }});
    return scrape(name_gpus);
  }

  Tree tree;
  fake::Mac& mac = fake::mac();
};

inline std::string rail(const std::string& name) {
  return "gpu_rail_energy_joules_total{rail=\"" + name + "\"}";
}
inline const std::string core_hertz = R"(gpu_clock_hertz{domain="core"})";
inline const std::string core_celsius = R"(gpu_temperature_celsius{sensor="core"})";

}  // namespace gputally::test
