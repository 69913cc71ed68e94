// The processes on one GPU, with their memory and busy time. One thread at a time.
#pragma once

#include <map>

#include "collectors/nvml/calls.h"
#include "host/file.h"

namespace gputally::nvml {

class Processes {
 public:
  explicit Processes(Path procfs);

  // A glance gives the processes only while they come and go. `known_bytes` is the memory in
  // use as of the last tick, or negative.
  void read(Calls& calls, bool is_glance, double known_bytes);

 private:
  struct Use {
    std::map<unsigned, std::uint64_t> bytes;  // by GPU instance
    bool computes = false;
    bool is_listed = false;
    double sm = 0;  // shares of the interval
    double encoder = 0;
    double decoder = 0;
  };
  using Uses = std::map<Pid, Use>;

  bool is_stirred(Instant now) const { return now - stirred_at_ < Seconds{15}; }
  bool list(Calls& calls, Handle device, Uses& uses);
  bool list(Calls& calls, Uses& uses);
  void doubt_heirs(Uses& uses, Seconds span) const;
  void watch_memory(const Calls& calls, double known_bytes);
  void report(const Uses& uses, bool has_shares, Reading& out);
  void pass_cursor(Instant now);
  // Returns false where the driver has no samples, as under MIG.
  bool add_shares(Calls& calls, Uses& uses);
  bool has_host_pids_in_samples(const Calls& calls);
  void name(Pid pid, const Use& use, Instant now, Client& client);
  void report_outsiders(Calls& calls, const Uses& uses) const;

  // A sample can outlast its process, or be of one in another PID namespace.
  struct Sighting {
    Instant first;
    Instant last;
    bool was_listed = false;
    bool computes = true;
  };

  Path procfs_;
  bool is_in_hosts_namespace_;
  std::optional<bool> is_under_wddm_;
  std::optional<bool> is_old_driver_;
  std::optional<double> used_bytes_;
  Instant stirred_at_;  // the GPU's memory or its list changed
  Instant read_at_;
  Instant all_listed_at_;
  std::array<bool, 3> was_empty_{};  // by kind of list
  std::map<Pid, Sighting> sightings_;
  bool is_unmatched_ = false;  // samples and lists have been seen to name a process differently
  // In microseconds on the driver's clock.
  std::uint64_t cursor_ = 0;
  std::uint64_t newest_ = 0;
  Instant newest_seen_at_;
};

}  // namespace gputally::nvml
