// --web.config.file, in the format of Prometheus's exporter-toolkit.
#pragma once

#include "http/guard.h"

namespace gputally {

// The guard follows changes to the file and to those that it names, and keeps the last good ones.
// Throws std::runtime_error with the cause.
std::unique_ptr<Guard> load_guard(const Path& web_config);

// It does not check the key against the certificate, which disagree during a renewal.
bool asks_for_tls(const Path& web_config);

}  // namespace gputally
