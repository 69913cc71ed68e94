// The HTTP server, on civetweb. It serves from its constructor until its destructor.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "http/listen_address.h"
#include "http/routes.h"

struct mg_connection;
struct mg_context;

namespace gputally {

class Server {
 public:
  // Throws std::runtime_error, naming the address that cannot be bound.
  // `tls_context` is an SSL_CTX that outlives the server, or null for plain HTTP.
  Server(const std::vector<ListenAddress>& addresses, void* tls_context, Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // As given, with the real port in place of a 0.
  const std::vector<ListenAddress>& addresses() const { return addresses_; }

 private:
  static int on_request(mg_connection* connection);
  static void on_close(const mg_connection* connection);
  static int on_log_message(const mg_connection* connection, const char* message);
  bool keep_one_more();

  std::atomic<int> kept_connections_ = 0;
  int most_kept_ = 0;
  void* tls_context_;
  Handler handler_;
  std::vector<ListenAddress> addresses_;
  mg_context* context_ = nullptr;
};

}  // namespace gputally
