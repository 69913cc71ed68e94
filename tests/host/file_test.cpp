#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("numbered names sort as numbers") {
  const Tree tree;
  tree.write("hwmon",
             {{"temp10_input", ""}, {"temp2_input", ""}, {"temp2_label", ""}, {"temp_input", ""}});
  CHECK(list_numbered(tree.root() / "hwmon", "temp", "_input") == std::vector<unsigned>{2, 10});
}

}  // namespace gputally::test
