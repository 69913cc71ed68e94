// Pieces that all parts of the status page use.
#pragma once

#include "model/view.h"

namespace gputally::html {

// Safe between tags and inside a quoted attribute.
std::string escape(std::string_view text);

// A coloured word, such as "ok" or "down".
std::string state(std::string_view word);

// A paragraph for each, with its reason and action.
std::string problems(const DeviceView& device);

// The cause and cure of each, one click away.
std::string missing(const std::vector<Missing>& list);

}  // namespace gputally::html
