// The clients of one card, from DRM's fdinfo and ROCm's KFD.
#pragma once

#include "collectors/drm/holders.h"

namespace gputally::drm {

bool has_client_statistics(const Card& card);

std::unique_ptr<Probe> make_client_probe(const Card& card, std::shared_ptr<Holders> holders,
                                         std::shared_ptr<ProcessTable> processes);

}  // namespace gputally::drm
