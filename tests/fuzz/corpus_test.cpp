#include "host/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("the parsers withstand every input that fuzzing has kept") {
  for (const auto& [name, target] : fuzz_targets()) {
    const Path folder = Path(FUZZ_CORPUS) / name;
    const auto inputs = list_names(folder);
    CHECK_FALSE(inputs.empty());
    for (const auto& input : inputs) {
      CAPTURE(name, input);
      CHECK_NOTHROW(target(read_whole(folder / input, 1)));
    }
  }
}

}  // namespace gputally::test
