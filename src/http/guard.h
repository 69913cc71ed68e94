// What --web.config.file puts in front of the routes: TLS and passwords. Any thread.
#pragma once

#include <memory>

#include "host/file.h"
#include "http/routes.h"

namespace gputally {

class Guard {
 public:
  virtual ~Guard() = default;
  // OpenSSL's SSL_CTX, or null for plain HTTP.
  virtual void* tls_context() = 0;
  // Calls `next` only for a request that may pass.
  virtual Response answer(const Request& request, const Handler& next) = 0;
};

}  // namespace gputally
