// Memory errors, their repairs, and the recovery that the driver asks for. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

void inspect_health(Calls& calls);

}  // namespace gputally::nvml
