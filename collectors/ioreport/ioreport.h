// The ioreport collector: the GPUs of a Mac, with no root and no powermetrics.
#pragma once

#include "metrics/source.h"

namespace gputally::ioreport {

// `root` is the folder under which Apple's libraries have their usual paths.
std::unique_ptr<Source> make_source(const Path& root, const WorkloadSettings& workloads);

}  // namespace gputally::ioreport
