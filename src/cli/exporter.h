// The runtime and the exporter's own metrics, put together as one page. Any thread.
#pragma once

#include <atomic>

#include "collectors/collectors.h"
#include "http/routes.h"
#include "outputs/prometheus/own_metrics.h"
#include "outputs/prometheus/page_writer.h"
#include "runtime/runtime.h"

namespace gputally {

class Exporter {
 public:
  Exporter(const Policy& policy, const Collectors& collectors);

  // Waits for two readings, which values that come from counters need.
  void prime();

  MetricsPage page(Format format, Seconds patience, std::optional<Instant> last_view = {});
  // For people: with trends, and with what is wrong with the surroundings.
  View look();
  const std::string& host_name() const { return host_name_; }
  Runtime& runtime() { return runtime_; }
  OwnMetrics& own_metrics() { return own_metrics_; }

 private:
  Policy policy_;
  OwnMetrics own_metrics_;
  Context context_;
  std::string host_name_;
  std::vector<Missing> surroundings_;
  Runtime runtime_;
  std::atomic<std::size_t> last_page_bytes_ = 0;
  std::atomic<Instant> tidied_at_ = Clock::now();
};

}  // namespace gputally
