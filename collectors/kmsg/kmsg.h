// GPUs' faults, from the kernel's log.
#pragma once

#include "collectors/collector.h"

namespace gputally::kmsg {

Collector collector();

}  // namespace gputally::kmsg
