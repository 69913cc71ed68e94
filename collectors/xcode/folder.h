// Finds the profiles in a folder. Inside a bundle it opens nothing, since its buffers can be huge.
// Any thread.
#pragma once

#include <map>

#include "host/file.h"

namespace gputally::xcode {

enum class Kind {
  stream_data,
  table,         // named .csv or .tsv
  unknown_text,  // an export only if it reads like one
  empty_bundle,
};

struct Found {
  Kind kind;
  Path file;
  std::vector<Path> traces;
  std::string version;  // sizes and times: it changes when the files do
};

// By profile name, which is the path from the folder. Throws std::runtime_error past a limit.
std::map<std::string, Found> find_profiles(const Path& folder);

}  // namespace gputally::xcode
