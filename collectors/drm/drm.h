// The drm collector: GPUs that Linux describes in sysfs.
#pragma once

#include "collectors/collector.h"

namespace gputally::drm {

Collector collector();

}  // namespace gputally::drm
