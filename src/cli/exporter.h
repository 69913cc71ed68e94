// The runtime and the exporter's own metrics, put together as one page. Any thread.
#pragma once

#include <atomic>

#include "cli/options.h"
#include "http/routes.h"
#include "outputs/prometheus/own_metrics.h"
#include "outputs/prometheus/page_writer.h"
#include "runtime/runtime.h"

namespace gputally {

class Exporter {
 public:
  Exporter(const Options& options, const Collectors& collectors);

  MetricsPage page(Format format, Seconds patience, std::optional<Instant> last_view = {});
  const Context& context() const { return context_; }
  Runtime& runtime() { return runtime_; }
  OwnMetrics& own_metrics() { return own_metrics_; }

 private:
  OwnMetrics own_metrics_;
  Context context_;
  Runtime runtime_;
  std::atomic<std::size_t> last_page_bytes_ = 0;
};

}  // namespace gputally
