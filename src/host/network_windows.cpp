#include <winsock2.h>

#include "host/network.h"

namespace gputally {

bool host_has_ipv6() {
  WSADATA winsock{};
  if (::WSAStartup(MAKEWORD(2, 2), &winsock) != 0) return false;
  const bool has_ipv6 = ::closesocket(::socket(AF_INET6, SOCK_STREAM, 0)) == 0;
  ::WSACleanup();
  return has_ipv6;
}

}  // namespace gputally
