#include "host/held_file.h"

#include <fstream>

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a held file follows a rewrite, a replacement and a removal") {
  const Tree tree;
  FolderWatch watch;
  HeldFile file(tree.root() / "card/value");
  // Enough rounds for the watch to have calmed down before each change.
  const auto read = [&] {
    watch.look();
    auto first = file.read(watch);
    for (int round = 0; round < 3; ++round) {
      watch.look();
      CHECK(file.read(watch).bytes == first.bytes);
    }
    return first;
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

TEST_CASE("a replacement is seen though its folder's time stays that of the one before") {
  const Tree tree;
  FolderWatch watch;
  HeldFile file(tree.root() / "value");
  tree.write("value", "1");
  const auto time = std::filesystem::last_write_time(tree.root());
  CHECK(file.read(watch).bytes == "1");
  tree.write("value", "2");
  std::filesystem::last_write_time(tree.root(), time);
  watch.look();
  CHECK(file.read(watch).bytes == "2");
}

}  // namespace gputally::test
