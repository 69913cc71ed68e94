// Which Slurm or PBS job holds which GPU.
#pragma once

#include "collectors/collector.h"

namespace gputally::batch {

Collector collector(Flags& flags);

}  // namespace gputally::batch
