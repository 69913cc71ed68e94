// The GTs (graphics and media units) of an Intel GPU: clocks, sleep and throttling.
// One thread at a time.
#pragma once

#include <vector>

#include "collectors/drm/card.h"
#include "collectors/drm/sensor.h"

namespace gputally::drm {

struct Gt {
  struct ThrottleFlag {
    std::string_view reason;
    Sensor file;
  };

  unsigned number = 0;
  bool is_media = false;
  Sensor actual_mhz;
  Sensor max_mhz;
  Sensor sleep_ms;
  CounterRule sleep_rule;
  std::vector<ThrottleFlag> throttle_flags;
  std::optional<std::pair<Instant, std::uint64_t>> last_sleep_ms;
};

// On xe this wakes the GPU.
std::vector<Gt> find_gts(const Card& card);

// Returns the longest time that a GT was awake since the previous call.
std::optional<double> sample_gts(std::vector<Gt>& gts, Pass& pass);
void inspect_gts(std::vector<Gt>& gts, Pass& pass);

}  // namespace gputally::drm
