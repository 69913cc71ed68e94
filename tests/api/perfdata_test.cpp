#include "gputally/perfdata.h"

#include "collectors/perfdata/format.h"
#include "host/file.h"
#include "tests/support/check.h"

namespace gputally::perfdata {

TEST_CASE("what is set can be read back, from a private file that goes with its region") {
  Path path;
  {
    Region region;
    path = region.path();
    const Long orders = region.create_long("orders", Units::events, Variability::monotonic, 40);
    const ByteArray state =
        region.create_byte_array("state", Units::string, Variability::variable, "starting", 8);
    orders.add(2);
    state.set("up");
    region.create_long("waited", Units::ticks, Variability::variable).set(high_res_frequency() / 4);
    const Region neighbour;  // which must not take this one's file for abandoned

    const auto bytes = read_whole(path, 1);
    const auto counters = Counters::parse(bytes).value();
    CHECK(counters.number("orders") == 42);
    CHECK(counters.text("state") == "up");
    CHECK(counters.to_seconds(counters.number("waited")) == 0.25);
    using std::filesystem::perms;
    CHECK(status(path).permissions() == (perms::owner_read | perms::owner_write));
    CHECK(status(path.parent_path()).permissions() == perms::owner_all);
  }
  CHECK_FALSE(is_present(path));
}

TEST_CASE("misuse is refused, and leaves the region whole") {
  CHECK_THROWS_AS(Region(100), std::invalid_argument);
  Region region(4096);
  region.create_long("a", Units::none, Variability::variable, 7);
  CHECK_THROWS_AS(region.create_long("a", Units::none, Variability::variable),
                  std::invalid_argument);
  CHECK_THROWS_AS(region.create_long("", Units::none, Variability::variable),
                  std::invalid_argument);
  CHECK_THROWS_AS(region.create_byte_array("b", Units::bytes, Variability::variable, "", 1),
                  std::invalid_argument);
  CHECK_THROWS_AS(region.create_byte_array("b", Units::string, Variability::variable, "", SIZE_MAX),
                  std::length_error);
  const auto bytes = read_whole(region.path(), 1);
  CHECK(Counters::parse(bytes).value().entries().size() == 2);
}

}  // namespace gputally::perfdata
