// What the ids of device plugins and DRA drivers stand for. Any thread.
#pragma once

#include <optional>

#include "model/holding.h"

namespace gputally::kubelet {

// Each gives a holding with no holder yet, or nothing for a device that is no GPU.
std::optional<Holding> holding_of_plugin(std::string_view resource, std::string_view id);
std::optional<Holding> holding_of_claim(std::string_view driver, std::string_view device);

}  // namespace gputally::kubelet
