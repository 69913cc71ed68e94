// The page at "/". Any thread.
#pragma once

#include "sampling/sampler.h"

namespace gputally {

// It takes its style and its script from -/status.css and -/status.js.
std::string status_page(Sampler& sampler, std::string_view metrics_path);

}  // namespace gputally
