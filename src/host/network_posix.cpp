#include <sys/socket.h>
#include <sys/utsname.h>

#include "host/file.h"
#include "host/network.h"

namespace gputally {

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

bool host_has_ipv6() { return static_cast<bool>(Descriptor(::socket(AF_INET6, SOCK_STREAM, 0))); }

}  // namespace gputally
