// Memory errors, their repairs, and the recovery that the driver asks for. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

// New errors, and what the driver asks for.
void inspect_health(Calls& calls);
// What errors have left behind, which seldom changes.
void inspect_wear(Calls& calls);

}  // namespace gputally::nvml
