#include "collectors/wddm/adl.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "collectors/wddm/d3dkmt.h"
#include "collectors/wddm/reconnecting.h"
#include "host/text.h"

namespace gputally::wddm {
namespace {

void* allocate(int bytes) { return std::malloc(static_cast<std::size_t>(bytes)); }

// A context does not outlive a restart of the driver, and indexes may then change.
struct AdlCard {
  AdlCard(const std::string& library, const std::string& address) : adl(library) {
    const auto adapters = adl.adapters();
    if (!adapters.contains(address)) throw std::runtime_error("ADL no longer lists the GPU");
    index = adapters.at(address).index;
  }

  Adl adl;
  int index = 0;
};

class AdlProbe : public Probe {
 public:
  AdlProbe(const std::string& library, const std::string& address)
      : card_("AMD's sensors", [=] { return std::make_unique<AdlCard>(library, address); }) {}

  void read(Depth depth, Reading& out) override {
    card_.use(out, [&](const AdlCard& card) {
      if (!read_adl_sensors(card.adl, card.index, depth, out))
        throw std::runtime_error("ADL gives none for this GPU");
    });
  }

 private:
  Reconnecting<AdlCard> card_;
};

class AdlSource : public Source {
 public:
  explicit AdlSource(const Path& library) : library_(library.string()) {}

  Discovery discover(Search& /*search*/) override {
    try {
      if (!held_) held_.emplace(library_);
    } catch (const std::runtime_error& error) {
      return {.fault = Missing{Quantity::all, "ADL", Cause::unsupported, error.what()},
              .is_spent = true};
    }
    Discovery found;
    for (const auto& [address, adapter] : Adl(library_).adapters()) {
      const std::string_view name(adapter.name.data(), adapter.name.size());
      found.devices.push_back(
          {.identity = {.gpu = address,
                        .model = std::string(trim(name.substr(0, name.find('\0')))),
                        .vendor = "amd"},
           .open = [library = library_, gpu = address] {
             return std::make_unique<AdlProbe>(library, gpu);
           }});
    }
    return found;
  }

 private:
  std::string library_;
  std::optional<SharedLibrary> held_;  // so that it is not loaded anew for each discovery
};

}  // namespace

Adl::Adl(const std::string& file) : library_(file) {
  int (*const create)(void* (*)(int), int, void**) = library_.require("ADL2_Main_Control_Create");
  constexpr int only_present = 1;
  if (const int status = create(allocate, only_present, &context_); status != 0)
    throw std::runtime_error("ADL does not start: error " + std::to_string(status));
}

std::map<std::string, AdlAdapter> Adl::adapters() const {
  int count = 0;
  const bool counted = call("ADL2_Adapter_NumberOfAdapters_Get", &count);
  std::vector<AdlAdapter> listed(static_cast<std::size_t>(std::clamp(count, 0, 1024)));
  const auto bytes = static_cast<int>(listed.size() * sizeof(AdlAdapter));
  if (!counted || (bytes > 0 && !call("ADL2_Adapter_AdapterInfo_Get", listed.data(), bytes)))
    throw std::runtime_error("ADL cannot list its adapters");
  // The further entries of one GPU can carry higher function numbers.
  std::stable_sort(listed.begin(), listed.end(),
                   [](const auto& a, const auto& b) { return a.function < b.function; });
  std::set<std::pair<int, int>> slots;
  std::map<std::string, AdlAdapter> found;
  for (const AdlAdapter& adapter : listed) {
    const auto address =
        pci_address({static_cast<U32>(adapter.bus), static_cast<U32>(adapter.device),
                     static_cast<U32>(adapter.function)});
    if (adapter.vendor != AdlAdapter::amd || adapter.is_present == 0 || address.empty()) continue;
    if (slots.emplace(adapter.bus, adapter.device).second) found[address] = adapter;
  }
  return found;
}

std::unique_ptr<Source> make_adl_source(const Path& library) {
  return std::make_unique<AdlSource>(library);
}

}  // namespace gputally::wddm
