// `gputally healthcheck`, for a container that has no shell and no curl.
#pragma once

#include "http/listen_address.h"

namespace gputally {

// Throws std::runtime_error unless the server answers. Having no credentials, it takes a 401 for
// an answer, and under TLS an accepted connection.
void check_health(const ListenAddress& address, bool has_tls);

}  // namespace gputally
