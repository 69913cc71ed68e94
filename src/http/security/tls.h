// A TLS configuration, made ready for OpenSSL's connections. Any thread.
#pragma once

#include <memory>

#include "http/security/openssl.h"
#include "http/security/web_config.h"

namespace gputally {

class TlsContext {
 public:
  // Throws std::runtime_error, naming the file and the cause.
  explicit TlsContext(TlsConfig config);

  SSL_CTX* get() const { return context_.get(); }
  // For a connection that has just sent its ClientHello. Returns whether it worked.
  bool take_over(SSL* connection) const;

 private:
  TlsConfig config_;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_;
};

}  // namespace gputally
