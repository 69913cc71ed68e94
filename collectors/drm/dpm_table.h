// amdgpu's pp_dpm_* tables of clock and link levels, in which '*' marks the current row.
// Any thread.
#pragma once

#include <optional>
#include <string_view>

#include "collectors/drm/pcie.h"

namespace gputally::drm {

struct ClockTable {
  std::optional<double> starred_hertz;     // the nearest level; empty when stars disagree
  std::optional<double> deep_sleep_hertz;  // a starred "S" row, which is a measurement
  std::optional<double> max_hertz;
};

// Rows are "1: 600Mhz *".
ClockTable parse_clock_table(std::string_view text);

// Rows are "1: 16.0GT/s, x16 619Mhz *".
Link parse_link_table(std::string_view text);

}  // namespace gputally::drm
