#include "tests/support/golden.h"

#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "host/file.h"

namespace gputally::test {

std::string page_text(const Page& page) {
  std::string text;
  for (const auto& [series, value] : page.values()) {
    if (series.starts_with("gpu_")) text += fmt::format("{} {:.7g}\n", series, value);
  }
  return text;
}

std::string golden_text(const std::string& name, const Page& page) {
  const Path file = Path(GOLDEN_PAGES) / (name + ".txt");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(file) << page_text(page);
  return read_text_file(file);
}

}  // namespace gputally::test
