// Durations as Prometheus writes them: 100ms, 1.5s, 1m30s.
#pragma once

#include <string_view>

#include "host/time.h"

namespace gputally {

// Throws std::invalid_argument with the cause.
Seconds parse_duration(std::string_view text, Seconds shortest, Seconds longest);

}  // namespace gputally
