// The thread of one source. It repeats discovery, and keeps a worker for each device found.
// Public methods: any thread.
#pragma once

#include <map>

#include "sampling/worker.h"

namespace gputally {

class Scout : public Loop {
 public:
  Scout(SourceContext context, std::unique_ptr<Source> source);

  // Returns whether the first discovery is done.
  bool wait_for_discovery(Instant deadline);
  std::vector<std::shared_ptr<Worker>> workers();
  bool has_gpus() const { return devices_.Value() > 0; }
  // Also those of removed devices that have not ended.
  std::vector<std::shared_ptr<Worker>> all_workers();
  // Brings gputally_source_up up to date. A stuck discovery cannot do so itself.
  void report_health(Instant now);
  SourceHealth health(Instant now);

 private:
  using Workers = std::map<FeedId, std::shared_ptr<Worker>>;

  void run() override;
  std::vector<Note> discover();
  void reconcile(std::vector<Device> devices);

  const SourceContext context_;
  std::unique_ptr<Source> source_;
  FaultLog fault_log_;
  prometheus::Gauge& up_;
  prometheus::Gauge& devices_;

  // Written by this thread alone, under the mutex.
  Workers active_;
  Workers retiring_;
  std::optional<Instant> discovered_at_;
  std::vector<Note> faults_;
};

}  // namespace gputally
