// The catalogue as a Markdown table, for `gputally metrics` and docs/metrics.md. Any thread.
#pragma once

#include <string>

namespace gputally {

std::string metrics_reference();

}  // namespace gputally
