// The compute partitions of an Instinct GPU, exported as MIG slices are. One thread at a time.
#pragma once

#include "collectors/drm/gpu_metrics.h"
#include "collectors/drm/kfd.h"
#include "collectors/drm/sensor.h"
#include "model/slow_facts.h"

namespace gputally::drm {

class Partitions {
 public:
  explicit Partitions(Card card) : card_(std::move(card)) {}

  // Whether the GPU is of a kind that can be partitioned.
  static bool suits(const Card& card);

  void sample(const std::optional<GpuMetrics>& table, Reading& out);

 private:
  void describe(const std::optional<GpuMetrics>& table, Reading& out);

  Card card_;
  SlowFacts layout_{Seconds{10}};
  std::size_t count_ = 1;
};

}  // namespace gputally::drm
