#include "api/sampling.h"

#include <prometheus/metric_family.h>

namespace gputally {
namespace {

prometheus::MetricFamily family_of(Metric metric) {
  using prometheus::MetricType;
  if (metric->type() == Type::summary)
    return {std::string(metric->stem()), std::string(metric->help), MetricType::Summary};
  return {std::string(metric->name), std::string(metric->help),
          metric->type() == Type::counter ? MetricType::Counter : MetricType::Gauge};
}

prometheus::ClientMetric sample_of(const Row& row) {
  prometheus::ClientMetric sample;
  if (!row.gpu.empty()) sample.label.push_back({"gpu", std::string(row.gpu)});
  for (auto& [name, value] : parse_labels(row.labels))
    sample.label.push_back({std::move(name), std::move(value)});
  if (row.metric->type() == Type::summary) {
    sample.summary.sample_count = static_cast<std::uint64_t>(row.value);
  } else {
    (row.metric->type() == Type::counter ? sample.counter.value : sample.gauge.value) = row.value;
  }
  return sample;
}

}  // namespace

Sampling::Sampling(std::vector<NamedSource> sources, const Policy& policy)
    : sampler_(std::move(sources), policy, own_metrics_) {
  sampler_.wait_for_discovery(after(Clock::now(), longest_discovery));
}

std::vector<prometheus::MetricFamily> Sampling::Collect() const {
  std::vector<prometheus::MetricFamily> families;
  std::optional<Metric> current;
  sampler_.scrape(read_deadline, [&](const Row& row) {
    if (row.metric->name.ends_with("_sum")) {  // it comes right after its count
      families.back().metric.back().summary.sample_sum = row.value;
      return;
    }
    if (std::exchange(current, row.metric) != row.metric) families.push_back(family_of(row.metric));
    families.back().metric.push_back(sample_of(row));
  });
  for (auto& family : own_metrics_->collect()) {
    if (!family.name.starts_with("process_")) families.push_back(std::move(family));
  }
  return families;
}

}  // namespace gputally
