#include <fstream>

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a held file follows a rewrite, a replacement and a removal") {
  const Tree tree;
  HeldFile file(tree.root() / "value");
  CHECK(file.read().error == std::errc::no_such_file_or_directory);
  tree.write("value", "1");
  CHECK(file.read().bytes == "1");
  std::ofstream(tree.root() / "value") << "22";
  CHECK(file.read().bytes == "22");
  tree.write("value", "3");
  CHECK(file.read().bytes == "3");
  tree.remove("value");
  CHECK(file.read().error == std::errc::no_such_file_or_directory);
}

TEST_CASE("numbered names sort as numbers") {
  const Tree tree;
  tree.write("hwmon",
             {{"temp10_input", ""}, {"temp2_input", ""}, {"temp2_label", ""}, {"temp_input", ""}});
  CHECK(list_numbered(tree.root() / "hwmon", "temp", "_input") == std::vector<unsigned>{2, 10});
}

}  // namespace gputally::test
