#include "http/security/security.h"

namespace gputally {

std::unique_ptr<Guard> load_guard(const Path& /*web_config*/) {
  throw std::runtime_error("--web.config.file: this gputally was built without TLS");
}

bool asks_for_tls(const Path& /*web_config*/) { return false; }

}  // namespace gputally
