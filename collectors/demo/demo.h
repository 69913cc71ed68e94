// A simulated machine with GPUs of several vendors, for trying dashboards and alerts.
#pragma once

#include "model/source.h"

namespace gputally::demo {

std::unique_ptr<Source> make_source();

}  // namespace gputally::demo
