#include "tests/fakes/processes.h"

#include <fmt/format.h>

namespace gputally::test {

void add_process(const Tree& tree, unsigned pid, const std::string& name, unsigned start_time) {
  tree.write(fmt::format("proc/{}/stat", pid),
             fmt::format("{} ({}) S 1 0 0 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 {} 0 0\n", pid, name,
                         start_time));
}

void open_file(const Tree& tree, unsigned pid, unsigned descriptor, const std::string& target,
               const std::string& fdinfo) {
  tree.link(fmt::format("proc/{}/fd/{}", pid, descriptor), target);
  tree.write(fmt::format("proc/{}/fdinfo/{}", pid, descriptor), fdinfo);
}

}  // namespace gputally::test
