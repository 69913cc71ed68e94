// The sampler and the exporter's own metrics, put together as one page. Any thread.
#pragma once

#include <atomic>

#include "cli/options.h"
#include "exposition/page_writer.h"
#include "sampling/sampler.h"

namespace gputally {

class Exporter {
 public:
  explicit Exporter(const Options& options);

  std::string page(Format format, Seconds patience);
  Sampler& sampler() { return sampler_; }
  OwnMetrics& own_metrics() { return *own_metrics_; }

 private:
  std::shared_ptr<OwnMetrics> own_metrics_ = std::make_shared<OwnMetrics>();
  Sampler sampler_;
  std::atomic<std::size_t> last_page_bytes_ = 0;
};

}  // namespace gputally
