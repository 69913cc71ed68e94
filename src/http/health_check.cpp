#include "http/health_check.h"

#include <array>
#include <memory>

#include <civetweb.h>
#include <fmt/format.h>

namespace gputally {

void check_health(const ListenAddress& address, bool has_tls) {
  std::string host = address.host.empty() || address.host == "0.0.0.0" ? "127.0.0.1" : address.host;
  if (host == "[::]") host = "[::1]";
  std::array<char, 256> error{};
  const auto failure = [&](std::string_view why) {
    return std::runtime_error(fmt::format("{}:{} is not healthy: {}", host, address.port, why));
  };

  mg_init_library(0);
  const std::unique_ptr<mg_connection, void (*)(mg_connection*)> connection(
      mg_connect_client(host.c_str(), address.port, 0, error.data(), error.size()),
      mg_close_connection);
  if (!connection) throw failure(error.data());
  if (has_tls) return;

  constexpr std::string_view request = "GET /-/healthy HTTP/1.0\r\n\r\n";
  constexpr int timeout_ms = 3000;
  mg_write(connection.get(), request.data(), request.size());
  if (mg_get_response(connection.get(), error.data(), error.size(), timeout_ms) < 0)
    throw failure(error.data());
  const int status = mg_get_response_info(connection.get())->status_code;
  // The web configuration may refuse us, which shows life too.
  if (status != 200 && status != 401 && status != 429)
    throw failure(fmt::format("status {}", status));
}

}  // namespace gputally
