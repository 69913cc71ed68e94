// What the host's network stack offers. Any thread.
#pragma once

#include <string>

namespace gputally {

std::string host_name();

bool host_has_ipv6();

}  // namespace gputally
