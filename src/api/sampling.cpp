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

prometheus::ClientMetric sample_of(const DeviceView& device, const Sample& row) {
  prometheus::ClientMetric sample;
  const auto add_label = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) sample.label.push_back({std::string(name), std::string(value)});
  };
  add_label("gpu", device.identity.gpu);
  for_each_own_label(row.key, add_label);
  for_each_group_label(row.key, add_label);
  const Type type = row.key.metric->type();
  if (type == Type::summary) {
    sample.summary.sample_count = static_cast<std::uint64_t>(row.value);
  } else {
    (type == Type::counter ? sample.counter.value : sample.gauge.value) = row.value;
  }
  return sample;
}

}  // namespace

Sampling::Sampling(std::vector<SourceRecipe> sources, const Policy& policy,
                   std::shared_ptr<ProcessTable> processes)
    : runtime_(std::move(sources), policy, std::move(processes), nullptr) {
  runtime_.wait_for_discovery(longest_discovery);
}

std::vector<prometheus::MetricFamily> Sampling::Collect() const {
  std::vector<prometheus::MetricFamily> families;
  std::optional<Metric> current;
  for_each_sample(view(), [&](const DeviceView& device, const Sample& row) {
    const Metric metric = row.key.metric;
    if (metric->name.ends_with("_sum")) {  // it comes right after its count
      families.back().metric.back().summary.sample_sum = row.value;
      return;
    }
    if (std::exchange(current, metric) != metric) families.push_back(family_of(metric));
    families.back().metric.push_back(sample_of(device, row));
  });
  return families;
}

}  // namespace gputally
