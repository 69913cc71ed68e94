// The families that GL counters go into. The preloaded library and the exporter share this table.
#pragma once

#include "model/metric.h"

namespace gputally {

struct GlFamily {
  Metric metric;
  double per_unit;  // PerfData holds whole numbers, so a value is published as this many
};

namespace gl_family {
inline constexpr GlFamily frames{"gpu_gl_frames_total", 1};
inline constexpr GlFamily spans{"gpu_gl_measured_frames_total", 1};
inline constexpr GlFamily span_seconds{"gpu_gl_measured_seconds_total", 1e9};
inline constexpr GlFamily events{"gpu_gl_events_total", 1};
inline constexpr GlFamily bytes{"gpu_gl_bytes_total", 1};
inline constexpr GlFamily seconds{"gpu_gl_seconds_total", 1e9};
inline constexpr GlFamily active{"gpu_gl_active_seconds_total", 1e9};
inline constexpr GlFamily cycles{"gpu_gl_cycles_total", 1};
inline constexpr GlFamily clock{"gpu_gl_clock_seconds", 1e9};
inline constexpr GlFamily value{"gpu_gl_value", 1e3};
inline constexpr std::array all{frames,  spans,  span_seconds, events, bytes,
                                seconds, active, cycles,       clock,  value};
}  // namespace gl_family

// A PerfData counter is named with this, then its family, query and counter, parted by tabs.
inline constexpr std::string_view gl_name_prefix = "gputally.gl\t";

}  // namespace gputally
