#include "model/view.h"

#include <algorithm>
#include <span>

namespace gputally {
namespace {

auto first_from(const std::vector<Sample>& samples, const SeriesKey& key) {
  return std::partition_point(samples.begin(), samples.end(),
                              [&](const Sample& sample) { return sample.key < key; });
}

const Sample* sum_of(const DeviceView& device, const Sample& count) {
  if (!count.key.metric->name.ends_with("_count")) return nullptr;
  const SeriesKey key{Metric::at(count.key.metric.index() + 1), count.key.labels};
  const auto sum = first_from(device.samples, key);
  return sum != device.samples.end() && sum->key == key ? &*sum : nullptr;
}

}  // namespace

std::string_view status_name(GpuStatus status) {
  if (status == GpuStatus::down) return "down";
  return status == GpuStatus::asleep ? "asleep" : "up";
}

std::string_view status_name(SourceStatus status) {
  if (status == SourceStatus::down) return "down";
  return status == SourceStatus::unused ? "unused" : "up";
}

std::span<const Sample> DeviceView::all(Metric metric) const {
  const auto first =
      std::partition_point(samples.begin(), samples.end(),
                           [&](const Sample& sample) { return sample.key.metric < metric; });
  return {first, std::find_if(first, samples.end(),
                              [&](const Sample& sample) { return sample.key.metric != metric; })};
}

const Sample* DeviceView::find(Metric metric, std::string_view which) const {
  for (const Sample& sample : all(metric)) {
    if (which.empty() || sample.key.labels[0] == which) return &sample;
  }
  return nullptr;
}

std::optional<double> DeviceView::value(Metric metric, std::string_view which) const {
  const Sample* sample = find(metric, which);
  return sample == nullptr ? std::nullopt : std::optional(sample->value);
}

void for_each_sample(const View& view,
                     const std::function<void(const DeviceView&, const Sample&)>& visit) {
  std::vector<std::pair<const DeviceView*, std::span<const Sample>>> unvisited;
  unvisited.emplace_back(&view.host, view.host.samples);
  for (const DeviceView& gpu : view.gpus) unvisited.emplace_back(&gpu, gpu.samples);

  for (std::size_t family = 0; family < catalogue.size(); ++family) {
    for (auto& [device, rest] : unvisited) {
      for (; !rest.empty() && rest.front().key.metric.index() == family; rest = rest.subspan(1)) {
        if (rest.front().key.metric->type() != Type::summary) {
          visit(*device, rest.front());
        } else if (const Sample* sum = sum_of(*device, rest.front())) {
          visit(*device, rest.front());
          visit(*device, *sum);
        }
      }
    }
  }
}

}  // namespace gputally
