#include <sys/socket.h>

#include "host/file.h"
#include "host/network.h"

namespace gputally {

bool host_has_ipv6() { return static_cast<bool>(Descriptor(::socket(AF_INET6, SOCK_STREAM, 0))); }

}  // namespace gputally
