#include "host/procfs.h"

#include <unistd.h>

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {
namespace {

// One search's rounds through a made-up /proc.
struct Lister {
  std::size_t count_at(double seconds) {
    list = list_processes(procfs, after(Instant{}, Seconds{seconds}), list.get());
    return list->entries.size();
  }

  Path procfs;
  std::shared_ptr<const ProcessList> list;
};

}  // namespace

TEST_CASE("searches of one tick share a list of processes, and those of the next do not") {
  const Tree tree;
  Lister first{tree.root()};
  Lister second{tree.root()};
  CHECK(first.count_at(0) == 0);
  tree.write("1/comm", "a");
  CHECK(second.count_at(0) == 1);
  CHECK(first.count_at(2) == 1);
  tree.write("2/comm", "b");
  CHECK(second.count_at(2.01) == 1);
  CHECK(second.count_at(2.02) == 2);
  tree.write("3/comm", "c");
  CHECK(first.count_at(4) == 3);
}

TEST_CASE("processes are listed again once one has started or ended, or after half a minute") {
  const Tree tree;
  std::filesystem::create_symlink(std::to_string(::getpid()), tree.root() / "self");
  tree.write("loadavg", "0.10 0.30 0.41 2/129 500\n");
  Lister lister{tree.root()};
  CHECK(lister.count_at(0) == 0);
  tree.write("1/comm", "a");
  tree.write("loadavg", "0.11 0.30 0.41 1/129 500\n");
  CHECK(lister.count_at(2) == 0);
  tree.write("loadavg", GENERATE("0.11 0.30 0.41 1/129 501\n", "0.11 0.30 0.41 1/128 500\n"));
  CHECK(lister.count_at(4) == 1);
  tree.write("2/comm", "b");
  CHECK(lister.count_at(34) == 2);
}

TEST_CASE("a load file that cannot tell of new processes is not trusted") {
  const Tree tree;
  const bool is_our_namespace = GENERATE(false, true);
  std::filesystem::create_symlink(std::to_string(::getpid() + (is_our_namespace ? 0 : 1)),
                                  tree.root() / "self");
  tree.write("loadavg", is_our_namespace ? "0.00 0.00 0.00 0/0 0\n" : "0.10 0.30 0.41 2/129 500\n");
  Lister lister{tree.root()};
  CHECK(lister.count_at(0) == 0);
  tree.write("1/comm", "a");
  CHECK(lister.count_at(2) == 1);
}

}  // namespace gputally::test
