// The streamData archive of a GPU profile. Any thread.
#pragma once

#include <string>

#include "model/reading.h"

namespace gputally::xcode {

// Returns the GPU's generation, or 0. Throws std::runtime_error for a file that fails a check.
unsigned read_stream_data(std::string_view bytes, const std::string& profile, Reading& out);

}  // namespace gputally::xcode
