#include "api/sampling.h"

#include <utility>

namespace gputally {
namespace {

MetricFamily family_of(Metric metric) {
  if (metric->type() == Type::summary)
    return {std::string(metric->stem()), std::string(metric->help), MetricFamily::Type::summary};
  return {
      std::string(metric->name), std::string(metric->help),
      metric->type() == Type::counter ? MetricFamily::Type::counter : MetricFamily::Type::gauge};
}

MetricFamily::Series series_of(const DeviceView& device, const Sample& row) {
  MetricFamily::Series series{.value = row.value};
  const auto add_label = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) series.labels.emplace_back(name, value);
  };
  add_label("gpu", device.identity.gpu);
  for_each_own_label(row.key, add_label);
  for_each_group_label(row.key, add_label);
  return series;
}

}  // namespace

Sampling::Sampling(std::vector<SourceRecipe> sources, const Policy& policy,
                   std::shared_ptr<ProcessTable> processes)
    : runtime_(std::move(sources), policy, std::move(processes), nullptr) {
  runtime_.wait_for_discovery(longest_discovery);
}

void* Sampling::collectable(const std::function<std::shared_ptr<void>()>& make) {
  const std::lock_guard lock(mutex_);
  if (!collectable_) collectable_ = make();
  return collectable_.get();
}

std::vector<MetricFamily> Sampling::families() const {
  std::vector<MetricFamily> families;
  std::optional<Metric> current;
  for_each_sample(view(), [&](const DeviceView& device, const Sample& row) {
    const Metric metric = row.key.metric;
    if (metric->name.ends_with("_sum")) {  // it comes right after its count
      families.back().series.back().sum = row.value;
      return;
    }
    if (std::exchange(current, metric) != metric) families.push_back(family_of(metric));
    families.back().series.push_back(series_of(device, row));
  });
  return families;
}

}  // namespace gputally
