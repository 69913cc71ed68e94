// Numbers as people read them. Each gives a dash for no value.
#pragma once

#include <optional>
#include <string>

namespace gputally::figure {

std::string whole(std::optional<double> value, std::string_view unit);
std::string percent(std::optional<double> ratio);
std::string bytes(std::optional<double> count);
// "12.5/80.0 GiB" and "310/700 W", or the first figure alone where the second is not known.
std::string bytes_of(std::optional<double> used, std::optional<double> size);
std::string watts_of(std::optional<double> watts, std::optional<double> limit);

}  // namespace gputally::figure
