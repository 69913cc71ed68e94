// Adds ROCm's jobs to an AMD GPU's DRM clients, so that no memory counts twice.
// One thread at a time.
#pragma once

#include "collectors/drm/holders.h"
#include "collectors/drm/kfd.h"

namespace gputally::drm {

class RocmClients {
 public:
  RocmClients(const Card& card, std::shared_ptr<ProcessTable> processes);

  // Each reading calls `begin`, then `observe` once for each DRM client, then `report`.
  void begin(Instant now);
  void observe(const Holder& holder, Client& client);
  void report(Reading& out);

 private:
  struct Memory {
    double vram = 0;
    double system = 0;
  };

  bool can_match_pids() const { return !nodes_.empty() && is_in_hosts_namespace_; }
  bool is_rocm_job(const Holder& holder, const Memory& memory) const;
  void add_unlisted_memory(double kfd_bytes, const Memory& listed, Client& client) const;
  void add_job(const KfdProcess& process, Reading& out);
  void add_outsiders(const std::vector<KfdProcess>& processes, Reading& out) const;
  void report_partitions(const std::vector<KfdProcess>& processes, Reading& out) const;

  Card card_;
  std::shared_ptr<ProcessTable> processes_;
  bool is_in_hosts_namespace_;  // KFD names processes by the host's pids
  std::optional<double> vram_size_;
  std::vector<KfdNode> nodes_;
  Instant next_topology_read_;
  std::map<Pid, Memory> listed_;  // in fdinfo; outside the host's namespace, only for ROCm's jobs
  bool has_reported_ = false;
};

}  // namespace gputally::drm
