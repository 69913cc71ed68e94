#include "collectors/nvml/nvml.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "collectors/nvml/card.h"
#include "collectors/nvml/gpu.h"

namespace gputally::nvml {
namespace {

std::string step_of(unsigned index) { return fmt::format("the GPU with NVML index {}", index); }

class NvmlSource : public Source {
 public:
  NvmlSource(const std::string& library, const Context& context)
      : library_(std::make_shared<Library>(library)),
        is_named_by_path_(library.find_first_of("/\\") != std::string::npos),
        roots_(context.roots),
        names_(context.pci_databases),
        with_processes_(context.workloads.enabled) {}

  // A card on the bus is listed even when NVML cannot read it, so that it shows as gpu_up 0.
  Discovery discover(Search& search) override {
    Foreign foreign;
    Cards cards = own_cards(foreign);
    if (!has_started_) search.expect(describe_all(cards));
    Discovery found;
    library_->allow_retry();
    const auto session = ask_nvml(search, cards, !foreign.empty(), found.is_spent);
    for (const auto& address : denied_) {
      if (cards.erase(address) > 0) foreign[address] = "not_permitted";
    }
    for (const auto& [address, index] : listed_) cards.try_emplace(address);

    std::erase_if(gpus_, [&](const auto& entry) { return !cards.contains(entry.first); });
    for (const auto& [address, id] : cards) {
      auto& gpu = gpus_[address];
      if (!gpu) {
        gpu = std::make_shared<Gpu>(address, roots_, library_);
        gpu->exchange_session(session);
      }
      if (listed_.contains(address)) gpu->index = listed_.at(address);
    }
    found.devices = describe_all(cards);
    found.fault = fault_;
    found.is_spent = found.is_spent || are_all_lost();
    for (const auto& [address, cause] : foreign)
      found.gauges.push_back({series_key("gputally_foreign_gpu_info", {address, cause}), 1});
    return found;
  }

 private:
  using Cards = std::map<std::string, std::optional<PciId>>;  // by address
  using Foreign = std::map<std::string, std::string>;         // the cause, by address

  Cards own_cards(Foreign& foreign) const {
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

  // A fresh start is the only way back from some losses, such as a driver upgrade. Never while a
  // GPU still works: with a dead one on the bus, NVML may not start again.
  bool are_all_lost() const {
    const auto lost =
        static_cast<std::size_t>(std::count_if(gpus_.begin(), gpus_.end(), [](const auto& entry) {
          return entry.second->is_lost.load();
        }));
    return lost > 0 && lost + unasked_.size() >= gpus_.size();
  }

  bool would_disturb_sleep(const Cards& cards) const {
    return std::any_of(cards.begin(), cards.end(), [&](const auto& entry) {
      const PowerState power = CardPower(roots_, entry.first).read();
      return power.suspended || (power.autosuspend_delay && listed_.contains(entry.first));
    });
  }

  std::shared_ptr<Session> ask_nvml(Search& search, const Cards& cards, bool has_foreign,
                                    bool& is_spent) {
    const auto fail = [&](Cause cause, const char* detail) {
      const bool is_needed = !cards.empty() || !listed_.empty() ||
                             cause == Cause::version_mismatch ||
                             (is_named_by_path_ && !has_foreign);
      fault_ = {Quantity::all, "NVML", is_needed ? cause : Cause::unsupported, detail,
                cause == Cause::version_mismatch ? "reboot, or reload the kernel driver" : ""};
    };
    try {
      const bool is_first = !std::exchange(has_started_, true);
      if (would_disturb_sleep(cards)) {
        if (is_first) library_->check_presence();
        return nullptr;
      }
      auto session = library_->session();
      list_gpus(search, *session, cards);
      fault_.reset();
      return session;
    } catch (const StartFailure& failure) {
      fail(failure.cause, failure.what());
      is_spent = true;
    } catch (const std::runtime_error& error) {
      fail(Cause::failed, error.what());
      is_spent = listed_.empty();
    }
    return nullptr;
  }

  void list_gpus(Search& search, const Session& session, const Cards& cards) {
    unsigned count = 0;
    if (const Status status = session.api.count(&count); status != Status::success) {
      throw std::runtime_error(describe(status));
    }
    std::map<std::string, unsigned> listed;
    std::vector<std::string> gaps;
    bool is_complete = true;
    for (unsigned index = 0; index < std::min(count, 1024U); ++index) {
      if (!search.begin_step(step_of(index))) {
        gaps.push_back(step_of(index));
        continue;
      }
      Handle device = nullptr;
      const Status status = session.api.by_index(index, &device);
      const auto address = status == Status::success ? session.address_of(device) : "";
      if (!address.empty()) listed[address] = index;
      if (!address.empty() || status == Status::no_permission) continue;
      is_complete = false;
      if (std::none_of(listed_.begin(), listed_.end(),
                       [&](const auto& known) { return known.second == index; }))
        gaps.emplace_back();
    }
    if (!is_complete) listed.merge(listed_);  // a lost GPU cannot say who it is
    listed_ = std::move(listed);
    check_unlisted(search, session, cards, gaps);
  }

  // `gaps` has each index whose card is not known: its step if that was skipped, else nothing.
  // NVML numbers its GPUs in the order of the bus, so they are the unlisted cards in turn.
  void check_unlisted(Search& search, const Session& session, const Cards& cards,
                      const std::vector<std::string>& gaps) {
    denied_.clear();
    unasked_.clear();
    const bool has_skipped =
        std::any_of(gaps.begin(), gaps.end(), [](const auto& step) { return !step.empty(); });
    std::size_t turn = 0;
    for (const auto& [address, id] : cards) {
      if (listed_.contains(address)) continue;
      if (has_skipped) {
        const std::string& step = gaps[std::min(turn++, gaps.size() - 1)];
        if (!step.empty()) unasked_.emplace(address, step);
      } else if (!gpus_.contains(address) && search.begin_step(address) &&
                 is_denied(session, address)) {
        denied_.push_back(address);
      }
    }
  }

  bool is_denied(const Session& session, const std::string& address) const {
    Handle device = nullptr;
    const Status status = session.api.by_address(address.c_str(), &device);
    const bool is_unknown = status == Status::not_found || status == Status::gpu_not_found;
    return status == Status::no_permission || (is_unknown && is_node_withheld(roots_, address));
  }

  std::vector<Device> describe_all(const Cards& cards) {
    std::vector<Device> devices;
    for (const auto& [address, id] : cards) {
      const auto gpu = gpus_.contains(address) ? gpus_.at(address) : nullptr;
      Identity identity{.gpu = address,
                        .model = id ? names_.model(*id) : "",
                        .vendor = "nvidia",
                        .driver = "nvidia"};
      std::string step = unasked_.contains(address) ? unasked_.at(address) : address;
      if (const auto index = listed_.find(address); index != listed_.end()) {
        identity.index = std::to_string(index->second);
        step = step_of(index->second);
      }
      devices.push_back(
          {.identity = identity, .open = [gpu] { return make_main_probe(gpu); }, .step = step});
      devices.push_back({.identity = {.gpu = address},
                         .open =
                             [gpu, with_processes = with_processes_] {
                               return make_background_probe(gpu, with_processes);
                             },
                         .lane = Lane::background,
                         .subject = "processes, errors and links",
                         .step = step});
    }
    return devices;
  }

  std::shared_ptr<Library> library_;
  bool is_named_by_path_;
  Roots roots_;
  PciNames names_;
  bool with_processes_;
  bool has_started_ = false;
  std::map<std::string, std::shared_ptr<Gpu>> gpus_;
  std::map<std::string, unsigned> listed_;      // NVML's index by address, as last asked
  std::map<std::string, std::string> unasked_;  // the step that was skipped, by address
  std::vector<std::string> denied_;
  std::optional<Missing> fault_;
};

std::string signs_of_nvidia(const std::string& library, const Roots& roots) {
  std::string signs = is_present(locate_library(to_path(library))) ? "library" : "";
  for (const BusCard& card : find_bus_cards(roots)) signs += " " + card.address + card.driver;
  return signs;
}

}  // namespace

Collector collector(Flags& flags) {
  const auto library = std::make_shared<std::string>(is_windows ? "nvml.dll" : "libnvidia-ml.so.1");
  flags.text("nvml.library", "PATH", "NVIDIA's management library", *library);
  return {
      .name = "nvml",
      .description = "NVIDIA GPUs, through the driver's management library",
      .make =
          [=](const Context& context) { return std::make_unique<NvmlSource>(*library, context); },
      .is_on_by_default = !is_macos,
      .needs_helper = true,
      .signs = [=](const Context& context) { return signs_of_nvidia(*library, context.roots); }};
}

}  // namespace gputally::nvml
