// System-wide counters of a perf PMU, as described in /sys/bus/event_source/devices.
// One thread at a time.
#pragma once

#include <cstdint>
#include <optional>

#include "host/file.h"
#include "model/reading.h"

namespace gputally::drm {

class Pmu {
 public:
  // Empty when the kernel has no such PMU.
  static std::optional<Pmu> find(const Roots& roots, std::string_view name);

  const Path& events_folder() const { return events_; }
  // The value after "config=" or "event=" in the event's file.
  std::optional<std::uint64_t> config_of(std::string_view event) const;
  // On failure the descriptor is empty and `error` says why.
  Descriptor open(std::uint64_t config, std::error_code& error) const;
  Missing explain(Quantity quantity, std::string what, std::error_code error) const;

 private:
  Path events_;
  Path policy_;
  std::uint32_t type_ = 0;
  int cpu_ = 0;
};

std::optional<std::uint64_t> read_count(const Descriptor& event);

}  // namespace gputally::drm
