// What the simulated libnvidia-ml answers from. The library exports one pointer to it.
#pragma once

#include <deque>
#include <vector>

#include "collectors/nvml/abi.h"

namespace gputally::simulator {

class NvidiaState {
 public:
  virtual ~NvidiaState() = default;

  virtual const char* driver_version() const = 0;
  virtual std::vector<nvml::Sample> samples(std::uint64_t cursor) const = 0;
  virtual std::vector<nvml::ProcessSample> process_samples(std::uint64_t cursor) const = 0;
  virtual std::vector<nvml::ProcessInfo> processes() const = 0;
  virtual std::uint64_t used_bytes() const = 0;
  virtual std::uint64_t millijoules() const = 0;
  virtual unsigned milliwatts() const = 0;
};

}  // namespace gputally::simulator
