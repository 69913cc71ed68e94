#include "tests/support/data.h"

#include <cstdlib>
#include <iostream>

#include "host/text.h"

namespace gputally::test {

std::optional<Path> test_data(const Path& name) {
  const char* root =
      std::getenv("GPUTALLY_TEST_DATA");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  Path path = (root == nullptr ? DEFAULT_TEST_DATA : root) / name;
  if (is_present(path)) return path;
  std::cout << "SKIPPED: " << path << " is missing; set GPUTALLY_TEST_DATA\n";
  return std::nullopt;
}

std::vector<std::vector<std::string>> read_rows(const Path& file, std::string_view separators) {
  const auto text = read_whole(file, 64);
  std::vector<std::vector<std::string>> rows;
  for (const auto line : split(text, "\n")) {
    const auto cells = split(line, separators);
    rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

}  // namespace gputally::test
