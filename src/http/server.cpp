#include "http/server.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <civetweb.h>
#include <fmt/ranges.h>

#include "host/log.h"
#include "host/network.h"
#include "host/process.h"
#include "host/text.h"

namespace gputally {
namespace {

// civetweb reports start-up errors only through its log, on the thread that starts it.
thread_local std::string first_message;

// Each kept connection holds a thread from one scrape to the next.
constexpr int most_kept_connections = 16;
constexpr Seconds longest_send{30};

// A connection has one thread for its whole life. This is set while that connection is kept.
thread_local std::optional<Instant> last_view;

// civetweb's "+port" takes IPv4 and IPv6 on one socket.
std::string civetweb_address(const ListenAddress& address) {
  if (!address.host.empty()) return address.text();
  return fmt::format("{}{}", host_has_ipv6() ? "+" : "", address.port);
}

Request read_request(const mg_request_info& info) {
  Request request{.method = info.request_method,
                  .path = info.local_uri == nullptr ? "" : info.local_uri,
                  .client_address = info.remote_addr,
                  .last_view = last_view};
  for (const auto& header :
       std::span(info.http_headers, static_cast<std::size_t>(info.num_headers))) {
    const auto name = to_lower(header.name);
    if (name == "authorization") request.authorization = header.value;
    if (name == "accept") request.accept.append(header.value).append(",");
    if (name == "accept-encoding") request.accept_encoding.append(header.value).append(",");
    if (name == "x-prometheus-scrape-timeout-seconds") request.scrape_timeout = header.value;
  }
  return request;
}

void send(mg_connection* connection, const Response& response, bool with_body, bool is_kept) {
  auto message = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}"
      "X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: {}\r\n\r\n",
      response.status, mg_get_response_code_text(connection, response.status),
      response.content_type, response.body.size(), response.headers,
      is_kept ? "keep-alive" : "close");
  // A small body shares the head's packet; a large one is not worth a copy.
  const std::string_view body = with_body ? std::string_view(response.body) : "";
  const auto first = body.substr(0, 65536);
  message += first;
  const Instant deadline = after(Clock::now(), longest_send);
  auto rest = body.substr(first.size());
  for (std::string_view piece = message; !piece.empty(); rest.remove_prefix(piece.size())) {
    if (Clock::now() > deadline ||
        std::cmp_not_equal(mg_write(connection, piece.data(), piece.size()), piece.size()))
      return mg_disable_connection_keep_alive(connection);
    piece = rest.substr(0, 256 << 10);
  }
}

// Each takes a descriptor, and most of those must be left for the GPUs.
int most_connections() { return std::min(descriptor_limit() / 4, 256); }

}  // namespace

Server::Server(const std::vector<ListenAddress>& addresses, void* tls_context, Handler handler)
    : tls_context_(tls_context), handler_(std::move(handler)), addresses_(addresses) {
  std::vector<std::string> ports;
  std::vector<std::string> names;
  for (const auto& address : addresses) {
    ports.push_back(civetweb_address(address) + (tls_context == nullptr ? "" : "s"));
    names.push_back(address.text());
  }
  const auto port_list = fmt::format("{}", fmt::join(ports, ","));
  const auto threads = std::to_string(most_connections());
  most_kept_ = std::min(most_kept_connections, most_connections() / 2);
  // Each connection holds a thread, so a silent one is soon cut. Only a
  // scraper's is kept, for as long as Prometheus keeps its own end.
  // clang-format off
  std::array<const char*, 19> options{
      "listening_ports", port_list.c_str(),
      "num_threads", threads.c_str(),
      "listen_backlog", "1024",
      "request_timeout_ms", "2000",
      "enable_keep_alive", "yes",
      "keep_alive_timeout_ms", "310000",
      "max_request_size", "16384",
      "tcp_nodelay", "1",
      "access_control_allow_origin", "",
      nullptr};
  // clang-format on
  mg_callbacks callbacks{};
  callbacks.begin_request = on_request;
  callbacks.connection_close = on_close;
  callbacks.log_message = on_log_message;
  callbacks.external_ssl_ctx = [](void** context, void* server) {
    *context = static_cast<Server*>(server)->tls_context_;
    return 1;
  };

  mg_init_library(0);
  first_message.clear();
  context_ = mg_start(&callbacks, this, options.data());
  if (context_ == nullptr) {
    mg_exit_library();
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}", fmt::join(names, ", "), first_message));
  }
  std::vector<mg_server_port> bound(addresses_.size());
  mg_get_server_ports(context_, static_cast<int>(bound.size()), bound.data());
  for (std::size_t i = 0; i < bound.size(); ++i) {
    addresses_[i].port = static_cast<std::uint16_t>(bound[i].port);
  }
}

Server::~Server() {
  mg_stop(context_);
  mg_exit_library();
}

int Server::on_request(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  const Request request = read_request(info);
  Server& server = *static_cast<Server*>(info.user_data);
  Response response;
  try {
    response = server.handler_(request);
  } catch (const std::exception& error) {
    log_line(LogLevel::error, "cannot answer a request: {}", error.what());
    response = {.status = 500, .body = "Internal error; see the log.\n"};
  }
  const bool is_kept = response.view_time && (last_view || server.keep_one_more());
  if (is_kept) last_view = response.view_time;
  if (!is_kept) mg_disable_connection_keep_alive(connection);
  send(connection, response, request.method != "HEAD", is_kept);
  return response.status;
}

bool Server::keep_one_more() {
  if (++kept_connections_ <= most_kept_) return true;
  --kept_connections_;
  return false;
}

void Server::on_close(const mg_connection* connection) {
  if (std::exchange(last_view, std::nullopt))
    --static_cast<Server*>(mg_get_user_data(mg_get_context(connection)))->kept_connections_;
}

int Server::on_log_message(const mg_connection* /*connection*/, const char* message) {
  if (first_message.empty()) first_message = message;
  log_line(LogLevel::debug, "http: {}", message);
  return 1;
}

}  // namespace gputally
