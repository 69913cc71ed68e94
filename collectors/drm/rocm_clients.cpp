#include "collectors/drm/rocm_clients.h"

#include <fmt/format.h>

#include "host/text.h"
#include "model/vocabulary.h"
#include "workloads/hidden_processes.h"

namespace gputally::drm {
namespace {

// Its work is in no counter, and the kernel keeps its GPU awake.
void mark_as_rocm(Client& client, std::optional<double> share) {
  client.shares[std::string(engine::compute)] = share;
  client.keeps_gpu_awake = true;
}

}  // namespace

RocmClients::RocmClients(const Card& card, std::shared_ptr<ProcessTable> processes)
    : card_(card),
      processes_(std::move(processes)),
      is_in_hosts_namespace_(!has_own_pid_namespace(card.roots.procfs)),
      vram_size_(parse_decimal(read_text(card.device / "mem_info_vram_total"))) {}

void RocmClients::begin(Instant now) {
  listed_.clear();
  if (now < next_topology_read_) return;
  nodes_ = find_kfd_nodes(card_);  // partitions can change
  next_topology_read_ = after(now, Seconds{30});
}

void RocmClients::observe(const Holder& holder, Client& client) {
  const auto held = [&](const char* pool) {
    const auto found = client.memory_bytes.find(pool);
    return found == client.memory_bytes.end() ? 0 : found->second;
  };
  const Memory memory{held("vram"), held("system")};
  if (!can_match_pids()) {
    if (!is_rocm_job(holder, memory)) return;
    mark_as_rocm(client, std::nullopt);
  }
  listed_[holder.pid].vram += memory.vram;
  listed_[holder.pid].system += memory.system;
}

// ROCm opens every GPU, and keeps little on those that it does not use.
bool RocmClients::is_rocm_job(const Holder& holder, const Memory& memory) const {
  constexpr double least_bytes = 16 << 20;
  return (holder.has_one_card || memory.vram + memory.system >= least_bytes) &&
         (holder.uses_rocm || (is_in_hosts_namespace_ && is_known_to_kfd(card_.roots, holder.pid)));
}

// KFD calls it VRAM wherever it is. On an APU it is in system memory, where fdinfo has it.
void RocmClients::add_unlisted_memory(double kfd_bytes, const Memory& listed,
                                      Client& client) const {
  double bytes = std::max(kfd_bytes - listed.vram, 0.0);
  if (listed.system >= 0.9 * bytes) bytes = std::max(bytes - listed.system, 0.0);
  const bool fits = bytes <= vram_size_.value_or(bytes);
  client.memory_bytes[fits ? "vram" : "system"] = bytes;
}

void RocmClients::add_job(const KfdProcess& process, Reading& out) {
  const Process owner = processes_->identify(process.pid, out.time);
  Client client{.id = fmt::format("kfd {} {}", to_string(process.pid), owner.start_time),
                .group = owner.group,
                .predates_exporter = !has_reported_,
                .counters_cover_all_work = false};
  add_unlisted_memory(process.vram_bytes, listed_[process.pid], client);
  for (const auto& [partition, bytes] : process.partition_bytes)
    client.partition_bytes[std::to_string(partition)] = bytes;
  if (process.copy_microseconds)
    client.counters.push_back({std::string(engine::copy), *process.copy_microseconds * 1000});
  mark_as_rocm(client, process.compute_share);
  out.clients->push_back(std::move(client));
}

// KFD's pids mean nothing here, but their number shows whether there are jobs that we cannot see.
// Those may be the ones at work, so no job of ours gets the GPU's time for being the only one.
void RocmClients::add_outsiders(const std::vector<KfdProcess>& processes, Reading& out) const {
  if (processes.size() <= listed_.size()) return;
  double kfd_bytes = 0;
  for (const KfdProcess& process : processes) kfd_bytes += process.vram_bytes;
  Memory ours;
  for (const auto& [pid, memory] : listed_)
    ours = {ours.vram + memory.vram, ours.system + memory.system};
  Client client{.id = "kfd outsiders", .group = Group(Workload{})};
  add_unlisted_memory(kfd_bytes, ours, client);
  mark_as_rocm(client, std::nullopt);
  out.clients->push_back(std::move(client));
}

void RocmClients::report_partitions(const std::vector<KfdProcess>& processes, Reading& out) const {
  if (!is_partitioned(nodes_)) return;
  std::map<unsigned, double> used;
  for (const KfdNode& node : nodes_) used[node.partition] = 0;
  for (const KfdProcess& process : processes) {
    for (const auto& [partition, bytes] : process.partition_bytes) used[partition] += bytes;
  }
  for (const auto& [partition, bytes] : used)
    out.gauge("gpu_partition_memory_used_bytes", {std::to_string(partition)}, bytes);
}

void RocmClients::report(Reading& out) {
  const auto processes = read_kfd_processes(card_.roots, nodes_);
  if (can_match_pids()) {
    for (const KfdProcess& process : processes) add_job(process, out);
  } else {
    add_outsiders(processes, out);
  }
  report_partitions(processes, out);
  has_reported_ = true;
}

}  // namespace gputally::drm
