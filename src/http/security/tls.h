// OpenSSL's server contexts. Any thread.
#pragma once

#include <memory>

#include "http/security/openssl.h"
#include "http/security/web_config.h"

namespace gputally {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Throws std::runtime_error, naming the file and the cause.
TlsContext make_tls_context(const TlsConfig& config);

// For a connection that has just sent its ClientHello. Returns whether it worked.
bool switch_context(SSL* connection, SSL_CTX* context);

}  // namespace gputally
