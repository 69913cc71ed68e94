#include "host/pci_names.h"

#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a model is named by the most exact database") {
  const Tree tree;
  const std::string end = GENERATE("\n", "\r\n");
  tree.write("pci.ids", "# comment" + end + "1002  AMD" + end + "\t1111  Chip A" + end +
                            "\t\t2222 0001  A subsystem" + end + "8086  Intel" + end +
                            "\t2222  Chip B [Arc]" + end);
  tree.write("amdgpu.ids", "1.0.0" + end + "1111,\tC0,\tRadeon A, Pro" + end);
  PciNames names({{tree.root() / "absent", tree.root() / "pci.ids"}, tree.root() / "amdgpu.ids"});

  CHECK(names.model({0x1002, 0x1111, 0xC0}) == "Radeon A, Pro");
  CHECK(names.model({0x1002, 0x1111, 0xC1}) == "Chip A");
  CHECK(names.model({0x1002, 0x1111, {}}) == "Chip A");
  CHECK(names.model({0x8086, 0x2222, 0xC0}) == "Chip B [Arc]");
  CHECK(names.model({0x1002, 0x2222, {}}) == "1002:2222");
}

}  // namespace gputally::test
