// What the host's network stack offers. Any thread.
#pragma once

namespace gputally {

bool host_has_ipv6();

}  // namespace gputally
