// A simulated machine with GPUs of several vendors, for trying dashboards and alerts.
#pragma once

#include "model/source.h"
#include "workloads/process_namer.h"

namespace gputally::demo {

std::unique_ptr<Source> make_source(const WorkloadSettings& settings);

}  // namespace gputally::demo
