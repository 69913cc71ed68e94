#include "collectors/drm/holders.h"

#include <algorithm>

#include <fmt/core.h>

#include "collectors/drm/fdinfo.h"
#include "host/procfs.h"

namespace gputally::drm {
namespace {

constexpr Seconds holder_period{10};
constexpr Seconds search_period{50};
constexpr unsigned drm_major = 226;

bool is_asleep_xe(const Card& card) {
  return card.driver == "xe" && RuntimePower(card.device, {}).read().suspended;
}

class HolderSearch : public Probe {
 public:
  HolderSearch(Path procfs, std::shared_ptr<ProcessTable> processes,
               std::shared_ptr<Holders> holders)
      : procfs_(std::move(procfs)),
        processes_(std::move(processes)),
        holders_(std::move(holders)) {}

  void read(Depth /*depth*/, Reading& out) override {
    cards_ = holders_->cards.get();
    processes_->search(Sought::gpu_files, out.time, [this](ProcessTable::Look& due) {
      Findings findings = findings_.contains(due.pid) ? findings_.at(due.pid) : Findings{};
      look(due.pid, due.predates_exporter, findings);
      due.next_in = findings.held.empty() ? search_period : holder_period;
      findings_.erase(due.pid);
      if (findings.denied || !findings.held.empty()) findings_[due.pid] = std::move(findings);
    });
    std::erase_if(findings_, [&](const auto& entry) { return !processes_->lists(entry.first); });
    publish(out);
  }

 private:
  struct Held {
    std::string card;
    Holder holder;
  };
  struct Findings {
    bool denied = false;
    std::vector<Held> held;
  };

  void look(Pid pid, bool predates_exporter, Findings& known) {
    // What was hidden from us until now may be of any age.
    const bool may_be_old = predates_exporter || known.denied;
    std::vector<Held> held;
    const auto error = for_each_open_file(procfs_, pid, [&](const OpenFile& file) {
      if (!file.target.starts_with("/dev/dri/")) return;
      const auto before = std::find_if(
          known.held.begin(), known.held.end(),
          [&](const Held& other) { return other.holder.descriptor == file.descriptor; });
      const bool is_old =
          before == known.held.end() ? may_be_old : before->holder.predates_exporter;
      held.push_back({card_of(pid, file), {pid, std::string(file.descriptor), is_old}});
    });
    known.denied = cause_of(error) == Cause::denied;
    known.held = std::move(held);
  }

  // Where it can, it goes by the device node, since reading xe's fdinfo wakes the GPU.
  std::string card_of(Pid pid, const OpenFile& file) const {
    const Path process = procfs_ / to_string(pid);
    std::string node(file.target.substr(file.target.rfind('/') + 1));
    if (const auto minor = device_minor(process / "fd" / file.descriptor, drm_major)) {
      // A container may rename it.
      node = fmt::format("{}{}", *minor >= 128 ? "renderD" : "card", *minor);
    }
    for (const Card& card : *cards_) {
      if (std::find(card.nodes.begin(), card.nodes.end(), node) != card.nodes.end())
        return card.name;
    }
    if (std::any_of(cards_->begin(), cards_->end(), is_asleep_xe)) return {};
    const auto info = parse_fdinfo(read_lines(process / "fdinfo" / file.descriptor));
    if (!info || !info->pci_address.empty()) return info ? info->pci_address : "";
    // Adreno's node belongs to the display, and an SoC has one GPU.
    const auto soc =
        std::find_if(cards_->begin(), cards_->end(), [](const Card& card) { return !card.pci; });
    return soc == cards_->end() ? "" : soc->name;
  }

  void publish(Reading& out) const {
    Holders::ByCard by_card;
    double denied = 0;
    for (const auto& [pid, known] : findings_) {
      if (known.denied) ++denied;
      for (const auto& [card, holder] : known.held) by_card[card].push_back(holder);
    }
    holders_->by_card.publish(std::move(by_card));
    out.gauge("gputally_unreadable_processes", {}, denied);
    if (denied == 0) return;
    out.missing({Quantity::workloads, "other users' processes", Cause::denied,
                 "their GPU use is unknown", "grant CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH"});
  }

  Path procfs_;
  std::shared_ptr<ProcessTable> processes_;
  std::shared_ptr<Holders> holders_;
  std::shared_ptr<const std::vector<Card>> cards_;
  std::unordered_map<Pid, Findings> findings_;  // of those that hold a card, or are hidden
};

}  // namespace

std::optional<std::vector<Holder>> Holders::of(const std::string& card) {
  const auto all = by_card.get();
  if (!all) return std::nullopt;
  return all->contains(card) ? all->at(card) : std::vector<Holder>{};
}

std::unique_ptr<Probe> make_holder_search(const Path& procfs,
                                          std::shared_ptr<ProcessTable> processes,
                                          std::shared_ptr<Holders> holders) {
  return std::make_unique<HolderSearch>(procfs, std::move(processes), std::move(holders));
}

}  // namespace gputally::drm
