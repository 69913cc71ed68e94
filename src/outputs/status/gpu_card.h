// One GPU on the status page.
#pragma once

#include "outputs/summary/summary.h"

namespace gputally {

std::string gpu_card(const GpuSummary& gpu, Instant now);

}  // namespace gputally
