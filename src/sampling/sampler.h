// Runs the sources in the background and answers scrapes from the ledger. Any thread.
#pragma once

#include "sampling/scout.h"

namespace gputally {

class Sampler {
 public:
  // Earlier sources lead later ones where both see a GPU.
  Sampler(std::vector<NamedSource> sources, const Policy& policy,
          const std::shared_ptr<OwnMetrics>& own_metrics);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  // Returns whether every source has finished its first discovery.
  bool wait_for_discovery(Instant deadline);
  // The first discovery is done or overdue.
  bool is_ready();
  bool has_gpus();
  // Each until it is overdue.
  void wait_for_first_readings();

  // Takes a full reading of every device that answers within `patience`, and gives every series.
  // With `only_gpu`, the others give their last readings.
  void scrape(Seconds patience, const RowVisitor& visitor, std::string_view only_gpu = {});
  std::vector<SourceHealth> health();
  Trend trend(const std::string& gpu) { return ledger_->trend(gpu); }

  // Returns whether every thread ended in time. Scrapes still work, on the last readings.
  bool stop(Seconds patience);

 private:
  const Instant discovery_due_ = after(Clock::now(), read_deadline);
  const std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
  std::vector<std::shared_ptr<Scout>> scouts_;
};

}  // namespace gputally
