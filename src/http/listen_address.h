// The value of --web.listen-address. Any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gputally {

struct ListenAddress {
  std::string host;  // empty for every interface; an IPv6 address keeps its brackets
  std::uint16_t port = 0;

  std::string text() const { return host + ":" + std::to_string(port); }
};

// Throws std::invalid_argument with the cause.
ListenAddress parse_listen_address(std::string_view text);

}  // namespace gputally
