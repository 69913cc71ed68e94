// A DRM client's statistics in /proc/PID/fdinfo/FD. Any thread.
// https://docs.kernel.org/gpu/drm-usage-stats.html
#pragma once

#include <optional>
#include <string_view>

#include "model/client.h"

namespace gputally::drm {

struct Fdinfo {
  std::string pci_address;  // empty on an SoC
  Client client;            // with no workload yet
};

// Empty for a file that is no DRM client's, or that does not say which client it is.
std::optional<Fdinfo> parse_fdinfo(std::string_view text);

// A driver's engine in the common vocabulary; empty for a queue that runs on the CPU.
std::string_view common_engine(std::string_view name);

}  // namespace gputally::drm
