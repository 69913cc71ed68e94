// What works, what is missing, why, and the cure. Any thread.
#pragma once

#include "model/view.h"

namespace gputally {

// The names of the quantities that the GPU gives.
std::vector<std::string_view> what_works(const DeviceView& gpu);

// What its probes report, and then the quantities that are absent with no reason given.
std::vector<Missing> what_is_missing(const DeviceView& gpu);

// The cards that are on the bus, but not ours to read.
std::vector<Missing> foreign_cards(const View& view);

std::string_view cure_for(const Missing& missing);

}  // namespace gputally
