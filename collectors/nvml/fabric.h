// The NVSwitch fabric, which a GPU must have joined before CUDA can start on it.
// One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

void inspect_fabric(Calls& calls);

}  // namespace gputally::nvml
