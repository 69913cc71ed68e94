// The table that Xcode's Counters tab exports, one row per encoder. Any thread.
#pragma once

#include <string>

#include "model/reading.h"

namespace gputally::xcode {

// Judged by the start of the text.
bool looks_like_export(std::string_view text);

// Throws std::runtime_error with the line and the cause.
void read_export(std::string_view text, const std::string& profile, Reading& out);

}  // namespace gputally::xcode
