// Shader-core traces, through the private agxps_* functions of Xcode's GTShaderProfiler. They can
// crash or corrupt memory, so this runs only in a child process.
#pragma once

#include "collectors/xcode/xcode.h"

namespace gputally::xcode {

struct TraceJob {
  unsigned generation = 0;  // of the GPU; 0 if unknown
  std::vector<std::string> files;
};

// Lines of "result KIND COUNT [SECONDS]". Throws std::runtime_error with the cause.
std::string analyze_traces(const Settings& settings, const TraceJob& job);

}  // namespace gputally::xcode
