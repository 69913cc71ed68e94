// What works, what is missing, why, and the cure. Any thread.
#pragma once

#include "model/view.h"

namespace gputally {

// The names of the quantities that the GPU gives.
std::vector<std::string_view> what_works(const DeviceView& gpu);

// What its probes report, and then the quantities that are absent with no reason given.
std::vector<Missing> what_is_missing(const DeviceView& gpu);

// The cards that are on the bus but not ours to read, and then the view's `surroundings`.
std::vector<Missing> what_the_host_lacks(const View& view);

inline constexpr std::string_view no_gpu_advice =
    "No GPU found. Check that its driver is loaded, and in a container that /sys is the host's.\n"
    "--demo shows a simulated machine.\n";

std::string cause_in_words(const Missing& missing);
std::string_view cure_for(const Missing& missing);

}  // namespace gputally
