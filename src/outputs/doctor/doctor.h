// A diagnosis in writing. `host` is what is wrong with the machine besides its sources and GPUs.
#pragma once

#include "model/view.h"

namespace gputally {

std::string doctor_text(const View& view, std::vector<Missing> host);

// For bug reports: it holds no serial, no process, and no path that could name a user.
std::string doctor_json(const View& view, std::vector<Missing> host, std::string_view version);

}  // namespace gputally
