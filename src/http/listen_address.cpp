#include "http/listen_address.h"

#include <stdexcept>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

bool is_host(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    return host.size() > 2 && host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1;
  }
  return host.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz.-") == std::string_view::npos;
}

}  // namespace

ListenAddress parse_listen_address(std::string_view text) {
  const auto address = to_lower(trim(text));
  const auto colon = address.rfind(':');
  if (colon != std::string::npos) {
    const auto host = address.substr(0, colon);
    const auto port = parse_integer<std::uint16_t>(address.substr(colon + 1));
    if (port && is_host(host)) return {host, *port};
  }
  throw std::invalid_argument(
      fmt::format("'{}' is not an address such as 127.0.0.1:10478, [::1]:10478 or :10478", text));
}

}  // namespace gputally
