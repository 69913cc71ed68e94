#include "host/held_file.h"

#include <fstream>

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a held file follows a rewrite, a replacement and a removal") {
  const Tree tree;
  HeldFile file(tree.root() / "card/value");
  CHECK(file.read().error == std::errc::no_such_file_or_directory);
  tree.write("card/value", "1");
  CHECK(file.read().bytes == "1");
  std::ofstream(tree.root() / "card/value") << "22";
  CHECK(file.read().bytes == "22");
  tree.write("card/value", "3");
  CHECK(file.read().bytes == "3");
  tree.remove("card");
  CHECK(file.read().error == std::errc::no_such_file_or_directory);
}

}  // namespace gputally::test
