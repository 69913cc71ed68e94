// The TOML configuration file, as a list of settings named like the flags. CLI11's own reader is
// not used: it misreads valid TOML, such as a '#' inside a string or a comment after a [table].
#pragma once

#include <string>
#include <vector>

#include "host/file.h"

namespace gputally {

struct Setting {
  std::string key;  // "web.listen-address"
  std::vector<std::string> values;
  std::string place;  // "gputally.toml:12"
};

// Throws std::runtime_error, naming the file, the line and the cause.
std::vector<Setting> read_config_file(const Path& file);

}  // namespace gputally
