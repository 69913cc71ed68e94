#include "collectors/drm/drm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "collectors/drm/amd_module.h"
#include "collectors/drm/client_probe.h"
#include "collectors/drm/npu.h"
#include "collectors/drm/probe.h"
#include "host/text.h"
#include "workloads/hidden_processes.h"

namespace gputally::drm {
namespace {

// Who designed the GPU, which is often not who made the chip.
std::string platform_vendor(const Card& card) {
  static const std::map<std::string_view, std::string_view> by_driver{
      {"panfrost", "arm"},    {"panthor", "arm"},  {"lima", "arm"},
      {"mali", "arm"},        {"v3d", "broadcom"}, {"asahi", "apple"},
      {"adreno", "qualcomm"}, {"msm", "qualcomm"}, {"etnaviv", "vivante"},
      {"gk20a", "nvidia"},    {"nvgpu", "nvidia"}, {"powervr", "imagination"}};
  if (const auto known = by_driver.find(card.driver); known != by_driver.end()) {
    return std::string(known->second);
  }
  return card.compatible.substr(0, card.compatible.find(','));
}

// Binding the driver again gives new card and hwmon numbers, and hwmon appears after the card.
std::string instance(const Card& card) {
  return fmt::format("{} {} {} {} {} {}", card.driver, card.neighbour.native(),
                     card.devfreq.native(), card.virtual_functions, fmt::join(card.nodes, " "),
                     fmt::join(list_names(card.device / "hwmon"), " "));
}

// The first process is another user's, and outside a container the host's.
bool sees_all_processes(const Path& procfs) {
  return !why_processes_are_hidden(procfs) &&
         !for_each_open_file(procfs, Pid{1}, [](const OpenFile&) {});
}

class DrmSource : public Source {
 public:
  explicit DrmSource(const Context& context)
      : roots_(context.roots),
        names_(context.pci_databases),
        processes_(context.workloads.enabled ? context.processes : nullptr),
        holders_(std::make_shared<Holders>(roots_.procfs, processes_)) {}

  Discovery discover(Search& /*search*/) override {
    Discovery found;
    auto cards = find_cards(roots_);
    pair_dies(cards);
    pair_xdna_with_gpu(cards);
    for (Card& card : cards) {
      card.has_visible_clients = is_intel_gpu(card) && card.virtual_functions == 0 && processes_ &&
                                 sees_all_processes(roots_.procfs);
      found.devices.push_back(
          {identify(card), instance(card), [card] { return make_probe(card); }});
    }
    std::erase_if(cards, [](const Card& card) { return !has_client_statistics(card); });
    if (processes_ && !cards.empty()) add_client_probes(cards, found.devices);
    return found;
  }

 private:
  void add_client_probes(const std::vector<Card>& cards, std::vector<Device>& devices) {
    holders_->set_cards(cards);
    devices.push_back({.open = [holders = holders_] { return make_holder_search(holders); },
                       .lane = Lane::background,
                       .subject = "the search for GPUs' processes"});
    for (const Card& card : cards) {
      devices.push_back(
          {.identity = {.gpu = card.name},
           .instance = fmt::format("{} {}", card.driver, fmt::join(card.functions, " ")),
           .open = [card, holders = holders_,
                    processes = processes_] { return make_client_probe(card, holders, processes); },
           .lane = Lane::background,
           .subject = "processes"});
    }
  }

  Identity identify(const Card& card) {
    return {.gpu = card.name,
            .model = model(card),
            .vendor = card.pci ? pci_vendor_name(card.pci->vendor) : platform_vendor(card),
            .driver = card.driver,
            .driver_version = driver_version(card.driver),
            .uuid = unique_id(card),
            .index = card.number ? std::to_string(*card.number) : "",
            .kind = card.kind,
            .nodes = card.nodes};
  }

  std::string model(const Card& card) {
    if (!card.pci) return card.compatible.empty() ? card.name : card.compatible;
    auto stated = read_text(card.device / (card.driver == "amdxdna" ? "vbnv" : "product_name"));
    return stated.empty() ? names_.model(*card.pci) : stated;
  }

  // The file refuses while the GPU is being reset. Virtual functions report a serial of zeros.
  std::string unique_id(const Card& card) {
    const Path file = card.device / "unique_id";
    std::string& known = unique_ids_[card.name];
    if (auto id = read_text(file); !id.empty() || !is_present(file)) known = std::move(id);
    return parse_integer<std::uint64_t>(known, 16).value_or(0) == 0 ? "" : known;
  }

  // A driver that comes with the kernel has no version of its own.
  std::string driver_version(const std::string& driver) const {
    auto own = read_text(roots_.sysfs / "module" / driver / "version");
    return own.empty() ? read_text(roots_.procfs / "sys/kernel/osrelease") : own;
  }

  Roots roots_;
  PciNames names_;
  std::map<std::string, std::string> unique_ids_;  // by card
  std::shared_ptr<ProcessTable> processes_;        // null when workloads are off
  std::shared_ptr<Holders> holders_;
};

}  // namespace

Collector collector() {
  return {.name = "drm",
          .description = "AMD, Intel, nouveau and SoC GPUs, and NPUs, through Linux's sysfs",
          .make = [](const Context& context) { return std::make_unique<DrmSource>(context); }};
}

}  // namespace gputally::drm
