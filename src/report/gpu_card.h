// One GPU on the status page.
#pragma once

#include "sampling/snapshot.h"

namespace gputally {

// `problems` is HTML.
std::string gpu_card(const std::string& name, const GpuSnapshot& gpu, const Trend& trend,
                     std::string_view problems, Instant now);

}  // namespace gputally
