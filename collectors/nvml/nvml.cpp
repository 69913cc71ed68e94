#include "collectors/nvml/nvml.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "collectors/nvml/card.h"
#include "collectors/nvml/gpu.h"

namespace gputally::nvml {
namespace {

using Causes = std::map<std::string, std::string>;  // by address

class ForeignCards : public Probe {
 public:
  explicit ForeignCards(Causes causes) : causes_(std::move(causes)) {}

  void read(Depth /*depth*/, Reading& out) override {
    for (const auto& [address, cause] : causes_)
      out.gauge("gputally_foreign_gpu_info", {address, cause}, 1);
  }

 private:
  Causes causes_;
};

class NvmlSource : public Source {
 public:
  NvmlSource(const std::string& library, Roots roots, PciDatabases databases,
             WorkloadSettings workloads)
      : library_(std::make_shared<Library>(library)),
        is_named_by_path_(library.find_first_of("/\\") != std::string::npos),
        roots_(std::move(roots)),
        names_(std::move(databases)),
        workloads_(workloads) {}

  // A card on the bus is listed even when NVML cannot read it, so that it shows as gpu_up 0.
  Discovery discover() override {
    Causes foreign;
    auto cards = own_cards(foreign);
    library_->allow_retry();
    std::shared_ptr<Session> session;
    if (needs_restart()) {
      library_->restart();
    } else if (!would_disturb_sleep(cards)) {
      session = ask_nvml(cards, foreign);
    }
    for (const auto& address : denied_) {
      if (cards.erase(address) > 0) foreign[address] = "not_permitted";
    }
    for (const auto& [address, index] : listed_) cards.try_emplace(address);

    Discovery found{.fault = fault_};
    std::erase_if(gpus_, [&](const auto& entry) { return !cards.contains(entry.first); });
    for (const auto& [address, id] : cards) add_devices(address, id, session, found.devices);
    if (foreign.empty()) return found;
    Device host{.open = [foreign] { return std::make_unique<ForeignCards>(foreign); },
                .lane = Lane::background};
    for (const auto& [address, cause] : foreign) host.instance += address + cause;
    found.devices.push_back(std::move(host));
    return found;
  }

 private:
  using Cards = std::map<std::string, std::optional<PciId>>;

  Cards own_cards(Causes& foreign) const {
    Cards cards;
    for (const auto& card : find_bus_cards(roots_)) {
      if (card.driver.starts_with("vfio") || card.driver.ends_with("vfio_pci") ||
          card.driver == "pci-stub") {
        foreign[card.address] = "passed_through";
      } else if (is_hidden_from_us(roots_, card)) {
        foreign[card.address] = "not_permitted";
      } else if (card.driver != "nouveau" && !card.driver.starts_with("nova")) {
        cards[card.address] = card.id;
      }
    }
    return cards;
  }

  // Never while a GPU still works: with a dead one on the bus, NVML may not start again.
  bool needs_restart() {
    const bool all_lost =
        !gpus_.empty() && std::all_of(gpus_.begin(), gpus_.end(), [](const auto& entry) {
          return entry.second->is_lost.load();
        });
    just_restarted_ = all_lost && !fault_ && !just_restarted_;
    return just_restarted_;
  }

  bool would_disturb_sleep(const Cards& cards) const {
    return std::any_of(cards.begin(), cards.end(), [&](const auto& entry) {
      const PowerState power = CardPower(roots_, entry.first).read();
      return power.suspended || (power.autosuspend_delay && listed_.contains(entry.first));
    });
  }

  std::shared_ptr<Session> ask_nvml(const Cards& cards, const Causes& foreign) {
    try {
      auto session = library_->session();
      list_gpus(*session, cards);
      fault_.reset();
      return session;
    } catch (const std::runtime_error& error) {
      const bool is_needed =
          !cards.empty() || !listed_.empty() || (is_named_by_path_ && foreign.empty());
      const auto* failed_start = dynamic_cast<const StartFailure*>(&error);
      const Cause cause = failed_start == nullptr ? Cause::failed : failed_start->cause;
      fault_ = {"NVML", is_needed ? cause : Cause::unsupported, error.what(),
                cause == Cause::version_mismatch ? "reboot, or reload the kernel driver" : ""};
      return nullptr;
    }
  }

  void list_gpus(const Session& session, const Cards& cards) {
    unsigned count = 0;
    if (const Status status = session.api.count(&count); status != Status::success) {
      throw std::runtime_error(describe(status));
    }
    std::map<std::string, unsigned> listed;
    bool is_complete = true;
    for (unsigned index = 0; index < std::min(count, 1024U); ++index) {
      Handle device = nullptr;
      const Status status = session.api.by_index(index, &device);
      const auto address = status == Status::success ? session.address_of(device) : "";
      if (!address.empty()) listed[address] = index;
      if (address.empty() && status != Status::no_permission) is_complete = false;
    }
    if (!is_complete) listed.merge(listed_);  // a lost GPU cannot say who it is
    listed_ = std::move(listed);

    denied_.clear();
    for (const auto& [address, id] : cards) {
      Handle device = nullptr;
      const bool is_new = !listed_.contains(address) && !gpus_.contains(address);
      if (is_new && session.api.by_address(address.c_str(), &device) == Status::no_permission)
        denied_.push_back(address);
    }
  }

  void add_devices(const std::string& address, const std::optional<PciId>& id,
                   const std::shared_ptr<Session>& session, std::vector<Device>& devices) {
    auto& gpu = gpus_[address];
    if (!gpu) {
      gpu = std::make_shared<Gpu>(address, roots_, library_);
      gpu->exchange_session(session);
    }
    const auto index = listed_.find(address);
    const Identity identity{.gpu = address,
                            .model = id ? names_.model(*id) : "",
                            .vendor = "nvidia",
                            .driver = "nvidia",
                            .index = index == listed_.end() ? "" : std::to_string(index->second)};
    devices.push_back({.identity = identity, .open = [gpu] { return make_main_probe(gpu); }});
    devices.push_back(
        {.identity = {.gpu = address},
         .open = [gpu, workloads = workloads_] { return make_background_probe(gpu, workloads); },
         .lane = Lane::background});
  }

  std::shared_ptr<Library> library_;
  bool is_named_by_path_;
  Roots roots_;
  PciNames names_;
  WorkloadSettings workloads_;
  std::map<std::string, std::shared_ptr<Gpu>> gpus_;
  std::map<std::string, unsigned> listed_;  // NVML's index by address, as last asked
  std::vector<std::string> denied_;
  std::optional<Note> fault_;
  bool just_restarted_ = false;
};

}  // namespace

std::unique_ptr<Source> make_source(const std::string& library, const Roots& roots,
                                    const PciDatabases& databases,
                                    const WorkloadSettings& workloads) {
  return std::make_unique<NvmlSource>(library, roots, databases, workloads);
}

}  // namespace gputally::nvml
