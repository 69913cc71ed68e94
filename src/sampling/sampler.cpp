#include "sampling/sampler.h"

#include <algorithm>

namespace gputally {

Sampler::Sampler(std::vector<NamedSource> sources, const Policy& policy,
                 const std::shared_ptr<OwnMetrics>& own_metrics) {
  for (NamedSource& named : sources) {
    const auto position = static_cast<int>(scouts_.size());
    scouts_.push_back(
        std::make_shared<Scout>(SourceContext{named.name, position, policy, ledger_, own_metrics},
                                std::move(named.source)));
    scouts_.back()->start();
  }
}

Sampler::~Sampler() { stop(Seconds{0.3}); }

bool Sampler::wait_for_discovery(Instant deadline) {
  return std::all_of(scouts_.begin(), scouts_.end(),
                     [&](const auto& scout) { return scout->wait_for_discovery(deadline); });
}

bool Sampler::is_ready() { return Clock::now() >= discovery_due_ || wait_for_discovery({}); }

bool Sampler::has_gpus() {
  return std::any_of(scouts_.begin(), scouts_.end(),
                     [](const auto& scout) { return scout->has_gpus(); });
}

void Sampler::wait_for_first_readings() {
  for (const auto& scout : scouts_) {
    for (const auto& worker : scout->workers()) worker->wait_for_first_reading(Instant::max());
  }
}

void Sampler::scrape(Seconds patience, const RowVisitor& visitor, std::string_view only_gpu) {
  patience = std::min(patience, read_deadline);
  const Instant asked_at = Clock::now();
  if (asked_at < discovery_due_) {
    wait_for_discovery(std::min(discovery_due_, after(asked_at, patience / 2)));
  }

  std::vector<std::shared_ptr<Worker>> workers;
  for (const auto& scout : scouts_) {
    scout->report_health(asked_at);
    for (auto& worker : scout->workers()) {
      if (only_gpu.empty() || worker->feed().gpu == only_gpu) workers.push_back(std::move(worker));
    }
  }
  for (const auto& worker : workers) worker->request_reading(asked_at);
  // Last asked, first awaited: by then the others have mostly answered, which saves wake-ups.
  std::reverse(workers.begin(), workers.end());
  std::vector<FeedId> late;
  for (const auto& worker : workers) {
    if (!worker->wait_for_reading(asked_at, after(asked_at, patience))) {
      late.push_back(worker->feed());
    }
  }
  ledger_->visit(Clock::now(), late, visitor);
}

std::vector<SourceHealth> Sampler::health() {
  std::vector<SourceHealth> sources;
  sources.reserve(scouts_.size());
  for (const auto& scout : scouts_) sources.push_back(scout->health(Clock::now()));
  return sources;
}

bool Sampler::stop(Seconds patience) {
  const Instant deadline = after(Clock::now(), patience);
  for (const auto& scout : scouts_) {
    scout->request_stop();
    for (const auto& worker : scout->workers()) worker->request_stop();
  }
  bool all_ended = true;
  for (const auto& scout : scouts_) {
    all_ended &= scout->wait_until_ended(deadline);
    for (const auto& worker : scout->all_workers()) all_ended &= worker->wait_until_ended(deadline);
  }
  return all_ended;
}

}  // namespace gputally
