#include "collectors/perfdata/folder_search.h"

#include <gputally/perfdata.h>

#include "tests/fakes/processes.h"
#include "tests/support/check.h"

namespace gputally::perfdata {

TEST_CASE("a file in a folder counts only while the JVM that made it runs") {
  const test::Tree tree;
  Region region;
  region.create_long("sun.rt.createVmBeginTime", Units::none, Variability::constant, 50'000);
  for (const char* file : {"a/1", "b/1", "a/2", "a/3", "a/4", "a/6", "a/notes"})
    tree.write(file, read_whole(region.path(), 1));
  tree.write("a/5", "short");
  for (const unsigned pid : {1U, 4U, 5U, 6U}) test::add_process(tree, pid, "java", 49'900'000);
  test::add_process(tree, 2, "later", 60'000'000);

  const auto publishers = std::make_shared<Publishers>();
  const auto search =
      make_folder_search({[&] {
                            return std::vector{tree.root() / "a", tree.root() / "b"};
                          },
                          [](const Path& path, Pid pid) {
                            return pid == Pid{4} ? Descriptor() : open_to_read(path.c_str());
                          }},
                         std::make_shared<ProcessTable>(tree.roots(), WorkloadSettings{}),
                         {.max_processes = 1}, publishers);
  Reading first;
  search->read(Depth::full, first);
  REQUIRE(publishers->get()->size() == 1);
  CHECK(publishers->get()->front().pid == Pid{1});
  CHECK(first.gauges.at(0).value == 1);  // 6 is over the cap
  CHECK(first.absences.at(0).detail == "its file is not of 32 B to 2 MiB");

  tree.remove("proc/1");
  Reading second{.time = after({}, Seconds{2})};
  search->read(Depth::full, second);
  CHECK(publishers->get()->at(0).pid == Pid{6});
  CHECK(second.gauges.at(0).value == 0);
}

}  // namespace gputally::perfdata
