#include "model/catalogue.h"

#include <set>

#include "host/text.h"
#include "tests/support/check.h"

namespace gputally {

TEST_CASE("names are unique, also as OpenMetrics declares them") {
  std::set<std::string_view> stems;
  for (const auto& family : catalogue) {
    CAPTURE(family.name);
    CHECK(stems.insert(family.stem()).second != family.name.ends_with("_sum"));
    CHECK(family.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
          std::string::npos);
  }
}

TEST_CASE("no label is one that Prometheus or Kubernetes adds") {
  const std::set<std::string_view> taken{"job",       "instance", "pod",    "namespace",
                                         "container", "node",     "service"};
  for (const auto& family : catalogue) {
    for (const auto label : split(family.labels, ",")) CHECK_FALSE(taken.contains(label));
  }
}

TEST_CASE("help is a sentence that needs no escaping") {
  for (const auto& family : catalogue) {
    CAPTURE(family.name);
    CHECK(family.help.ends_with('.'));
    CHECK(family.help.find_first_of("\"\\\n|") == std::string::npos);
  }
}

}  // namespace gputally
