#include "collectors/drm/client_probe.h"

#include <unordered_map>

#include <fmt/format.h>

#include "collectors/drm/fdinfo.h"
#include "collectors/drm/kfd.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

// These open the GPU for a compositor and keep a copy of the descriptor.
bool is_broker(std::string_view process) {
  return process == "systemd" || process == "systemd-logind" || process == "elogind" ||
         process == "seatd";
}

// Its work is in no counter, and the kernel keeps its GPU awake.
void mark_as_rocm(Client& client, std::optional<double> share) {
  client.shares[std::string(engine::compute)] = share;
  client.keeps_gpu_awake = true;
}

class ClientProbe : public Probe {
 public:
  ClientProbe(const Card& card, std::shared_ptr<Holders> holders,
              std::shared_ptr<ProcessTable> processes)
      : card_(card),
        holders_(std::move(holders)),
        processes_(std::move(processes)),
        power_(card.device, usual_autosuspend_delay(card)) {}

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

    if (card_.driver == "amdgpu" && out.time >= next_topology_read_) {  // partitions can change
      kfd_ids_ = find_kfd_ids(card_);
      next_topology_read_ = after(out.time, Seconds{30});
    }
    std::map<std::string, Owned> owned;
    for (const auto& holder : *holders) add_holder(holder, out.time, owned);

    out.clients.emplace().reserve(owned.size());
    std::unordered_map<Pid, double> vram_by_process;
    for (auto& [id, entry] : owned) {
      const auto vram = entry.client.memory_bytes.find("vram");
      if (vram != entry.client.memory_bytes.end())
        vram_by_process[std::get<Pid>(entry.claim)] += vram->second;
      out.clients->push_back(std::move(entry.client));
    }
    if (card_.driver == "amdgpu") add_kfd_clients(vram_by_process, out);
    if (!card_.pci && !owned.empty()) check_profiling(out);
    has_read_ = true;
  }

 private:
  // A client shared by several processes has no true owner. The lowest claim takes it: the oldest
  // that is no broker, since children inherit descriptors that they never use.
  using Claim = std::tuple<bool, std::uint64_t, Pid>;
  struct Owned {
    Claim claim;
    Client client;
  };

  void add_holder(const Holder& holder, Instant now, std::map<std::string, Owned>& owned) {
    auto info = parse_fdinfo(read_lines(fmt::format("{}/{}/fdinfo/{}", card_.roots.procfs.native(),
                                                    to_string(holder.pid), holder.descriptor)));
    if (!info || (!info->pci_address.empty() && info->pci_address != card_.name)) return;
    const Process owner = processes_->identify(holder.pid, now, card_.name + info->client.id);
    const std::string& name = owner.group->process;
    const Claim claim{is_broker(name) || name == unknown_process, owner.start_time, holder.pid};

    const auto [entry, is_new] = owned.try_emplace(info->client.id);
    Client& client = entry->second.client;
    if (is_new) client = std::move(info->client);
    client.predates_exporter = client.predates_exporter || holder.predates_exporter;
    if (is_rocm_job(holder, client)) mark_as_rocm(client, std::nullopt);
    if (is_new || claim < entry->second.claim) {
      entry->second.claim = claim;
      client.group = owner.group;
    }
  }

  // Where KFD does not say which GPU is which. ROCm opens every GPU, and keeps little on the
  // others.
  bool is_rocm_job(const Holder& holder, const Client& client) const {
    constexpr double least_bytes = 16 << 20;
    if (card_.driver != "amdgpu" || !kfd_ids_.empty()) return false;
    double bytes = 0;
    for (const auto& [pool, held] : client.memory_bytes) bytes += held;
    return (holder.has_one_card || bytes >= least_bytes) &&
           (holder.uses_rocm || is_known_to_kfd(card_.roots, holder.pid));
  }

  void add_kfd_clients(std::unordered_map<Pid, double>& vram_in_fdinfo, Reading& out) {
    for (const auto& [pid, vram_bytes, copy_microseconds, compute_share] :
         read_kfd_processes(card_.roots, kfd_ids_)) {
      const Process owner = processes_->identify(pid, out.time);
      Client client{.id = fmt::format("kfd {} {}", to_string(pid), owner.start_time),
                    .group = owner.group,
                    .predates_exporter = !has_read_,
                    .counters_cover_all_work = false};
      // Both may list it.
      client.memory_bytes["vram"] = std::max(vram_bytes - vram_in_fdinfo[pid], 0.0);
      if (copy_microseconds)
        client.counters.push_back({std::string(engine::copy), *copy_microseconds * 1000});
      mark_as_rocm(client, compute_share);
      out.clients->push_back(std::move(client));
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
  bool has_read_ = false;
  std::set<std::string> kfd_ids_;
  Instant next_topology_read_;
};

}  // namespace

bool has_client_statistics(const Card& card) {
  return card.driver != "nvidia" && card.driver != "nouveau" && card.driver != "radeon";
}

std::unique_ptr<Probe> make_client_probe(const Card& card, std::shared_ptr<Holders> holders,
                                         std::shared_ptr<ProcessTable> processes) {
  return std::make_unique<ClientProbe>(card, std::move(holders), std::move(processes));
}

}  // namespace gputally::drm
