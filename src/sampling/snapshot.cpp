#include "sampling/snapshot.h"

namespace gputally {

std::string Sample::label(std::string_view name) const {
  for (auto& [key, text] : parse_labels(labels)) {
    if (key == name) return std::move(text);
  }
  return {};
}

const Sample* GpuSnapshot::find(Metric metric, std::string_view which) const {
  for (const Sample& sample : samples) {
    if (sample.metric != metric) continue;
    if (which.empty()) return &sample;
    const auto labels = parse_labels(sample.labels);
    if (!labels.empty() && labels.front().second == which) return &sample;
  }
  return nullptr;
}

std::optional<double> GpuSnapshot::value(Metric metric, std::string_view which) const {
  const Sample* sample = find(metric, which);
  return sample == nullptr ? std::nullopt : std::optional(sample->value);
}

std::string GpuSnapshot::info(std::string_view label) const {
  const Sample* sample = find("gpu_info");
  return sample == nullptr ? "" : sample->label(label);
}

Snapshot take_snapshot(Sampler& sampler, std::string_view only_gpu) {
  Snapshot snapshot;
  const auto keep = [&](const Row& row) {
    if (row.gpu.empty() || (!only_gpu.empty() && row.gpu != only_gpu)) return;
    snapshot[std::string(row.gpu)].samples.push_back(
        {row.metric, std::string(row.labels), row.value});
  };
  sampler.scrape(read_deadline, keep, only_gpu);
  return snapshot;
}

}  // namespace gputally
