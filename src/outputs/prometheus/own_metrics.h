// The exporter's metrics about itself, in a prometheus-cpp registry. Any thread.
#pragma once

#include <string>
#include <vector>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include "model/metric.h"

namespace gputally {

class OwnMetrics {
 public:
  OwnMetrics();

  // These families have at most one label. The series lives as long as this object.
  prometheus::Counter& counter(Metric metric, const std::string& label_value = {});
  prometheus::Gauge& gauge(Metric metric, const std::string& label_value = {});

  // With the process_* families read afresh.
  std::vector<prometheus::MetricFamily> collect() const;

 private:
  prometheus::Registry registry_;
};

}  // namespace gputally
