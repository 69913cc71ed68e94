// The collectors whose libraries and privileges a program that embeds gputally is spared.
#pragma once

#include "collectors/collector.h"

namespace gputally {

std::vector<Collector> declare_exporter_only(Flags& flags, Context& settings);

}  // namespace gputally
