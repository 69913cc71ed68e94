// A diagnosis in writing.
#pragma once

#include "report/diagnosis.h"

namespace gputally {

std::string doctor_text(const Diagnosis& diagnosis);

// For bug reports: it holds no serial, no process, and no path that could name a user.
std::string doctor_json(const Diagnosis& diagnosis, std::string_view version);

}  // namespace gputally
