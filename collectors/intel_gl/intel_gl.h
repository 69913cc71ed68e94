// The intel_gl collector, which samples only queries that see the whole GPU, and `gl-counters`.
#pragma once

#include "metrics/source.h"

namespace gputally::intel_gl {

// `query` is a name, or empty for the basic render set or else the first.
std::unique_ptr<Source> make_source(const std::string& query);

// Throws std::runtime_error where no GPU has the extension.
std::string describe_counters();

}  // namespace gputally::intel_gl
