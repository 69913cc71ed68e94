// Shader-core traces, through the private agxps_* functions of Xcode's GTShaderProfiler. They can
// crash or corrupt memory, so this runs only in a helper.
#pragma once

#include "collectors/xcode/xcode.h"

namespace gputally::xcode {

inline constexpr const char* trace_task = "shader-traces";

// The arguments are the GPU's generation, or 0, and then the files. It gives lines of
// "KIND COUNT [SECONDS]", and throws std::runtime_error with the cause.
std::string analyze_traces(const Path& library, const std::vector<std::string>& arguments);

}  // namespace gputally::xcode
