// Text and numbers as the status page shows them.
#pragma once

#include <optional>
#include <string>

namespace gputally::html {

// Safe between tags and inside a quoted attribute.
std::string escape(std::string_view text);

// Each gives a dash for no value.
std::string percent(std::optional<double> ratio);
std::string bytes(std::optional<double> count);
std::string whole(std::optional<double> value, std::string_view unit);

}  // namespace gputally::html
