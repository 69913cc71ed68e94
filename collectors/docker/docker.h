// Docker's names for its containers. Any thread.
#pragma once

#include "collectors/collector.h"

namespace gputally::docker {

// The name in a config.v2.json, or nothing. The file holds secrets, so nothing else is kept.
std::string name_in(std::string_view config);

// Declares its flag. The lookup is for after the flags have been read.
NameLookup name_lookup(Flags& flags);

}  // namespace gputally::docker
