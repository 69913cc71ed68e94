// A diagnosis in writing.
#pragma once

#include "model/view.h"

namespace gputally {

std::string doctor_text(const View& view);

// For bug reports: it holds no serial, no process, and no path that could name a user.
std::string doctor_json(const View& view, std::string_view version);

}  // namespace gputally
