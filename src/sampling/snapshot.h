// One scrape, kept by GPU for looking values up. Any thread.
#pragma once

#include <map>

#include "sampling/sampler.h"

namespace gputally {

struct Sample {
  Metric metric;
  std::string labels;  // as on the page, without "gpu"
  double value = 0;

  // Empty when the sample has no such label.
  std::string label(std::string_view name) const;
};

struct GpuSnapshot {
  // `which` is the value of the first label after "gpu", such as "vram"; empty for any.
  const Sample* find(Metric metric, std::string_view which = {}) const;
  std::optional<double> value(Metric metric, std::string_view which = {}) const;
  // A label of gpu_info.
  std::string info(std::string_view label) const;
  bool is_up() const { return value("gpu_up") == 1; }
  bool is_suspended() const { return value("gpu_suspended") == 1; }
  std::string_view state() const {
    if (!is_up()) return "down";
    return is_suspended() ? "asleep" : "up";
  }

  std::vector<Sample> samples;
};

using Snapshot = std::map<std::string, GpuSnapshot>;

// Of every GPU, or of the one named.
Snapshot take_snapshot(Sampler& sampler, std::string_view only_gpu = {});

}  // namespace gputally
