// A simulated JVM and a simulated GL program.
#pragma once

#include "model/source.h"

namespace gputally::demo {

std::unique_ptr<Probe> make_applications_probe();

}  // namespace gputally::demo
