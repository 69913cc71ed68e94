#include "host/held_file.h"

#include <fstream>

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a held file follows a rewrite, a replacement and a removal") {
  const Tree tree;
  FolderWatch watch;
  HeldFile file(tree.root() / "card/value");
  const auto read = [&] {
    watch.look();
    return file.read(watch);
  };
  CHECK(read().error == std::errc::no_such_file_or_directory);
  tree.write("card/value", "1");
  CHECK(read().bytes == "1");
  std::ofstream(tree.root() / "card/value") << "22";
  CHECK(read().bytes == "22");
  tree.write("card/value", "3");
  CHECK(read().bytes == "3");
  tree.remove("card");
  CHECK(read().error == std::errc::no_such_file_or_directory);
}

TEST_CASE("a held file follows a whole tree that is swapped") {
  const Tree tree;
  FolderWatch watch;
  HeldFile file(tree.root() / "sys/devices/card/value");
  for (const char* value : {"1", "2", "3"}) {
    tree.write("next/devices/card/value", value);
    std::error_code absent_at_first;
    std::filesystem::rename(tree.root() / "sys", tree.root() / value, absent_at_first);
    std::filesystem::rename(tree.root() / "next", tree.root() / "sys");
    watch.look();
    CHECK(file.read(watch).bytes == value);
  }
}

}  // namespace gputally::test
