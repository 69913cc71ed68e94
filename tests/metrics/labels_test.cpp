#include "metrics/labels.h"

#include "tests/support/check.h"

namespace gputally {

TEST_CASE("label values are named by the catalogue, escaped, and left out when empty") {
  CHECK(series_key("gpu_info", {"a\"b\\c\nd", "", "amdgpu"}).labels ==
        R"(model="a\"b\\c\nd",driver="amdgpu")");
  CHECK(series_key("gpu_up").labels.empty());
  CHECK_THROWS_AS(series_key("gpu_up", {"extra"}), std::logic_error);
}

TEST_CASE("values that are repaired alike are one series") {
  CHECK(series_key("gpu_temperature_celsius", {"\xFF"}) ==
        series_key("gpu_temperature_celsius", {"\xFE"}));
}

}  // namespace gputally
