// Simulated Xcode profiles of two builds of one program.
#pragma once

#include "model/source.h"

namespace gputally::demo {

std::unique_ptr<Probe> make_profiles_probe();

}  // namespace gputally::demo
