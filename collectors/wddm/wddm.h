// The wddm and adl collectors: any vendor's GPU on Windows, and AMD's own sensors. They are two
// sources, so that a fault in AMD's library costs only its series.
#pragma once

#include "collectors/collector.h"

namespace gputally::wddm {

std::vector<Collector> collectors(Flags& flags);

}  // namespace gputally::wddm
