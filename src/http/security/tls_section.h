// The web configuration's tls_server_config.
#pragma once

#include "http/security/web_config.h"
#include "http/security/yaml_fields.h"

namespace gputally {

// Sets config.tls, and adds to the warnings. Paths are relative to `folder`.
void read_tls_section(Field section, const Path& folder, WebConfig& config);

}  // namespace gputally
