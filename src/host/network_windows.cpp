#include <winsock2.h>

#include <array>

#include "host/network.h"
#include "host/text.h"

namespace gputally {

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD length = name.size();
  if (::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length) == FALSE) return {};
  return from_utf16(std::u16string(name.begin(), name.begin() + length));
}

bool host_has_ipv6() {
  WSADATA winsock{};
  if (::WSAStartup(MAKEWORD(2, 2), &winsock) != 0) return false;
  const bool has_ipv6 = ::closesocket(::socket(AF_INET6, SOCK_STREAM, 0)) == 0;
  ::WSACleanup();
  return has_ipv6;
}

}  // namespace gputally
