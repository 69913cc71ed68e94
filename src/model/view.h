// An unchanging picture of every GPU and source at one moment. Outputs read nothing else.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "model/reading.h"
#include "model/trend.h"

namespace gputally {

struct Sample {
  SeriesKey key;
  double value = 0;
  // When a total of ours started at zero. No view from before then has it.
  Instant born_at;
};

// Of a total that is new. A reading may be posted after a view that is younger than it, and lacks
// it.
constexpr Instant birth_time(Instant now, Instant last_view) {
  return std::max(now, last_view + Clock::duration{1});
}

enum class GpuStatus { down, asleep, up };

std::string_view status_name(GpuStatus status);

struct DeviceView {
  Identity identity;  // with no `gpu` for the host
  GpuStatus status = GpuStatus::down;
  bool sees_clients = false;
  std::vector<Sample> samples;  // sorted by key
  std::vector<Missing> missing;
  std::optional<Level> health;    // empty where it cannot be told
  std::vector<Problem> problems;  // the worst first
  Trend trend;                    // if it was asked for

  std::string_view health_name() const { return health ? level_name(*health) : "unknown"; }
  std::span<const Sample> all(Metric metric) const;
  // `which` is the value of the first label after "gpu", such as "vram"; empty for any.
  const Sample* find(Metric metric, std::string_view which = {}) const;
  std::optional<double> value(Metric metric, std::string_view which = {}) const;
};

enum class SourceStatus { down, unused, up };

std::string_view status_name(SourceStatus status);

struct SourceView {
  std::string name;
  SourceStatus status = SourceStatus::down;
  std::size_t gpus = 0;
  std::vector<Missing> missing;  // its own faults, then what it cannot read of the host
};

struct View {
  Instant time;
  std::vector<SourceView> sources;
  DeviceView host;
  std::vector<DeviceView> gpus;  // sorted by name
  // What is wrong with the place where gputally runs, as against its sources and GPUs.
  std::vector<Missing> surroundings;
};

// In the order of a page: family by family, and each summary's count just before its sum.
void for_each_sample(const View& view,
                     const std::function<void(const DeviceView&, const Sample&)>& visit);

}  // namespace gputally
