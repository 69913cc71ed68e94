#include "collectors/drm/client_probe.h"

#include <fmt/format.h>

#include "collectors/drm/fdinfo.h"
#include "collectors/drm/rocm_clients.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

// These open the GPU for a compositor and keep a copy of the descriptor.
bool is_broker(std::string_view process) {
  return process == "systemd" || process == "systemd-logind" || process == "elogind" ||
         process == "seatd";
}

bool is_still_open(const Holder& holder) {
  std::error_code closed;
  return std::filesystem::read_symlink(holder.file("fd"), closed)
      .native()
      .starts_with("/dev/accel/");
}

class ClientProbe : public Probe {
 public:
  ClientProbe(const Card& card, std::shared_ptr<Holders> holders,
              std::shared_ptr<ProcessTable> processes)
      : card_(card),
        holders_(std::move(holders)),
        processes_(std::move(processes)),
        power_(card.device, usual_autosuspend_delay(card)) {
    if (card.driver == "amdgpu") rocm_.emplace(card, processes_);
  }

  // Only xe's fdinfo wakes the GPU.
  PowerState power_state() override {
    if (card_.driver != "xe") return {};
    PowerState state = power_.read();
    const auto holder_count = holders_->of(card_.name).value_or(std::vector<Holder>{}).size();
    if (std::exchange(holder_count_, holder_count) != holder_count) state.autosuspend_delay.reset();
    // Two probes poll this GPU, so each rests twice as long, to leave one full quiet period.
    if (state.autosuspend_delay) *state.autosuspend_delay *= 2;
    return state;
  }

  void read(Depth depth, Reading& out) override {
    holders_->attend(out.attention, depth == Depth::glance, out.time);
    if (depth == Depth::passive) return;
    const auto holders = holders_->of(card_.name);
    if (!holders) return;

    if (rocm_) rocm_->begin(out.time);
    std::map<std::string, Owned> owned;
    for (const auto& holder : *holders) add_holder(holder, out.time, owned);

    out.clients.emplace().reserve(owned.size());
    for (auto& [id, entry] : owned) {
      if (rocm_) rocm_->observe(*entry.holder, entry.client);
      out.clients->push_back(std::move(entry.client));
    }
    if (rocm_) rocm_->report(out);
    if (!card_.pci && !owned.empty()) check_profiling(out);
  }

 private:
  // A client shared by several processes has no true owner. The lowest claim takes it: the oldest
  // that is no broker, since children inherit descriptors that they never use.
  using Claim = std::tuple<bool, std::uint64_t, Pid>;
  struct Owned {
    Claim claim;
    const Holder* holder = nullptr;
    Client client;
  };

  // Empty once the descriptor is closed, or is another file's.
  std::optional<Client> read_client(const Holder& holder) const {
    auto info = parse_fdinfo(read_lines(holder.file("fdinfo")));
    if (!info && card_.driver == "intel_vpu" && is_still_open(holder))  // it keeps no statistics
      info = {.client = {.id = "process " + to_string(holder.pid)}};
    if (!info || (!info->pci_address.empty() && !card_.has_address(info->pci_address)))
      return std::nullopt;
    Client& client = info->client;
    if (!card_.functions.empty()) client.id += " " + info->pci_address;
    if (card_.kind == Kind::npu && client.counters.empty())
      client.shares[std::string(engine::compute)] = std::nullopt;
    return std::move(client);
  }

  void add_holder(const Holder& holder, Instant now, std::map<std::string, Owned>& owned) {
    auto found = read_client(holder);
    if (!found) return;
    const Process owner = processes_->identify(holder.pid, now, card_.name + found->id);
    const std::string& name = owner.group->process;
    const Claim claim{is_broker(name) || name == unknown_process, owner.start_time, holder.pid};

    const auto [entry, is_new] = owned.try_emplace(found->id);
    Client& client = entry->second.client;
    if (is_new) client = std::move(*found);
    client.predates_exporter = client.predates_exporter || holder.predates_exporter;
    if (is_new || claim < entry->second.claim) {
      entry->second.claim = claim;
      entry->second.holder = &holder;
      client.group = owner.group;
    }
  }

  // Mali drivers count no time until they are told to, which must not read as idle.
  void check_profiling(Reading& out) const {
    const auto mode = parse_integer<unsigned>(read_text(card_.device / "profiling"));
    const unsigned timing = card_.driver == "panthor" ? 2 : 1;
    if (!mode || (*mode & timing) != 0) return;
    for (auto& client : *out.clients) client.counters.clear();
    out.missing(
        {Quantity::busy_time, "busy time", Cause::denied, "profiling is disabled",
         fmt::format("as root, write {} to {}", timing, (card_.device / "profiling").string())});
  }

  Card card_;
  std::shared_ptr<Holders> holders_;
  std::shared_ptr<ProcessTable> processes_;
  RuntimePower power_;
  std::size_t holder_count_ = 0;
  std::optional<RocmClients> rocm_;
};

}  // namespace

bool has_client_statistics(const Card& card) {
  return card.driver != "nvidia" && card.driver != "nouveau" && card.driver != "radeon" &&
         card.driver != "RKNPU" && card.driver != "tenstorrent";
}

std::unique_ptr<Probe> make_client_probe(const Card& card, std::shared_ptr<Holders> holders,
                                         std::shared_ptr<ProcessTable> processes) {
  return std::make_unique<ClientProbe>(card, std::move(holders), std::move(processes));
}

}  // namespace gputally::drm
