// The probe of one card: its power state, whether it is still there, and its driver's sensors.
#pragma once

#include "collectors/drm/card.h"
#include "model/source.h"

namespace gputally::drm {

std::unique_ptr<Probe> make_probe(const Card& card);

}  // namespace gputally::drm
