#include "outputs/prometheus/own_metrics.h"

#include "host/process.h"
#include "host/time.h"

namespace gputally {
namespace {

template <class Builder>
auto& find_or_add(Builder builder, prometheus::Registry& registry, Metric metric,
                  const std::string& label_value) {
  prometheus::Labels labels;
  if (!metric->labels.empty()) labels.emplace(metric->labels, label_value);
  return builder.Name(std::string(metric->name))
      .Help(std::string(metric->help))
      .Register(registry)
      .Add(labels);
}

void append(std::vector<prometheus::MetricFamily>& families, Metric metric,
            std::optional<double> value) {
  if (!value) return;
  const bool is_counter = metric->type() == Type::counter;
  prometheus::ClientMetric sample;
  (is_counter ? sample.counter.value : sample.gauge.value) = *value;
  families.push_back({std::string(metric->name),
                      std::string(metric->help),
                      is_counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge,
                      {sample}});
}

}  // namespace

OwnMetrics::OwnMetrics() { gauge("process_start_time_seconds").Set(unix_seconds()); }

prometheus::Counter& OwnMetrics::counter(Metric metric, const std::string& label_value) {
  return find_or_add(prometheus::BuildCounter(), registry_, metric, label_value);
}

prometheus::Gauge& OwnMetrics::gauge(Metric metric, const std::string& label_value) {
  return find_or_add(prometheus::BuildGauge(), registry_, metric, label_value);
}

std::vector<prometheus::MetricFamily> OwnMetrics::collect() const {
  auto families = registry_.Collect();
  const auto usage = process_usage();
  append(families, "process_cpu_seconds_total", usage.cpu_seconds);
  append(families, "process_resident_memory_bytes", usage.resident_bytes);
  append(families, "process_virtual_memory_bytes", usage.virtual_bytes);
  append(families, "process_open_fds", usage.open_descriptors);
  append(families, "process_max_fds", usage.max_descriptors);
  return families;
}

}  // namespace gputally
