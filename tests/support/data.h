// Captures from real hardware, which are not part of the repository.
#pragma once

#include <optional>

#include "host/file.h"

namespace gputally::test {

// When it is missing, this prints what makes CTest show the test as skipped.
std::optional<Path> test_data(const Path& name);

// The file's rows, with empty cells left out.
std::vector<std::vector<std::string>> read_rows(const Path& file, std::string_view separators);

}  // namespace gputally::test
