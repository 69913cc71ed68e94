// The collectors that need libraries which programs that embed gputally are spared.
#pragma once

#include "collectors/collector.h"

namespace gputally {

std::vector<Collector> declare_exporter_only(Flags& flags, Context& settings);

}  // namespace gputally
