// The intel_gl collector, which samples only queries that see the whole GPU, and `gl-counters`.
#pragma once

#include "collectors/collector.h"

namespace gputally::intel_gl {

Collector collector(Flags& flags);

}  // namespace gputally::intel_gl
