// The wddm and adl collectors: any vendor's GPU on Windows, and AMD's own sensors. They are two
// sources, so that a fault in AMD's library costs only its series.
#pragma once

#include "metrics/source.h"

namespace gputally::wddm {

// With `libraries` empty, they come from the system's folder.
std::unique_ptr<Source> make_source(const Path& libraries, const Roots& roots,
                                    const WorkloadSettings& workloads);
std::unique_ptr<Source> make_adl_source(const Path& libraries);

}  // namespace gputally::wddm
