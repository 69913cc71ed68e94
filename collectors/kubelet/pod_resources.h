// The kubelet's ListPodResourcesResponse. Any thread.
#pragma once

#include <vector>

#include "model/holding.h"

namespace gputally::kubelet {

// Throws std::runtime_error if the message is garbled.
std::vector<Holding> parse_pod_resources(std::string_view message);

}  // namespace gputally::kubelet
