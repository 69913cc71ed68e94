// Processes in a tree's stand-in for /proc.
#pragma once

#include "tests/fakes/tree.h"

namespace gputally::test {

void add_process(const Tree& tree, unsigned pid, const std::string& name, unsigned start_time = 1);
// Also rewrites the statistics of one that is open already.
void open_file(const Tree& tree, unsigned pid, unsigned descriptor, const std::string& target,
               const std::string& fdinfo);

}  // namespace gputally::test
