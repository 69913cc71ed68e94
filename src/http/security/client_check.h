// Which clients' certificates pass a TLS handshake. Any thread.
#pragma once

#include "http/security/openssl.h"
#include "http/security/web_config.h"

namespace gputally {

// The context keeps a copy of the rules, since a handshake can outlast a reload.
void check_clients(SSL_CTX* context, const ClientRules& rules);

}  // namespace gputally
