// The xcode collector: shader statistics from a folder of Xcode's GPU profiles, on any system.
#pragma once

#include "collectors/collector.h"

namespace gputally::xcode {

struct Settings {
  Path profiles;  // empty for none
  bool reads_traces = false;
  Path trace_library =
      "/Applications/Xcode.app/Contents/PlugIns/GPUDebugger.ideplugin/Contents/Frameworks/"
      "GTShaderProfiler.framework/Versions/A/GTShaderProfiler";
  Seconds trace_timeout{60};
};

Collector collector(Flags& flags);

}  // namespace gputally::xcode
