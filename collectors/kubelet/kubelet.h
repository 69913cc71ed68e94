// Which pod holds which GPU, from the kubelet's pod-resources socket.
#pragma once

#include "collectors/collector.h"

namespace gputally::kubelet {

Collector collector(Flags& flags);

}  // namespace gputally::kubelet
