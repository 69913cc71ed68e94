// Memory errors, their repairs, and the recovery that the driver asks for. The probe's thread only.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

void inspect_health(Calls& calls);

}  // namespace gputally::nvml
