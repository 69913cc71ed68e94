// The rules of health, as the tables of the manual.
#pragma once

#include <string>

namespace gputally {

std::string health_rules_table();

}  // namespace gputally
