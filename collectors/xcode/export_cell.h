// One figure of a Counters export, in base units. Any thread.
#pragma once

#include <optional>
#include <string_view>

#include "model/metric.h"

namespace gputally::xcode {

inline constexpr Metric ratio_column = "gpu_shader_encoder_column_ratio";

struct Measure {
  Metric family;
  double value;
};

// The unit of a column's bare numbers, by its lower-case name. The comma-separated export has none.
std::string_view implied_unit(std::string_view column);

// Empty for a cell that holds no figure, or one in a unit that we do not know.
// Throws std::runtime_error for a number that could be read in two ways.
std::optional<Measure> parse_cell(std::string_view cell, std::string_view usual_unit,
                                  std::size_t line);

}  // namespace gputally::xcode
