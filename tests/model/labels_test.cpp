#include "model/labels.h"

#include "tests/support/check.h"

namespace gputally {
namespace {

std::string listed(const SeriesKey& key) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    text.append(name).append("=").append(value).append(";");
  };
  for_each_own_label(key, add);
  for_each_group_label(key, add);
  return text;
}

}  // namespace

TEST_CASE("label values are named by the catalogue, kept as they are, and left out when empty") {
  const SeriesKey key = series_key("gpu_info", {"a\"b\\c\nd", "", "amdgpu"});
  CHECK(listed(key) == "model=a\"b\\c\nd;driver=amdgpu;");
  CHECK(key.labels[2] == "amdgpu");
  CHECK(key.labels[5].empty());
  CHECK(key == series_key("gpu_info", {"a\"b\\c\nd", "", "amdgpu", ""}));
  CHECK(listed(series_key("gpu_up")).empty());
  CHECK_THROWS_AS(series_key("gpu_up", {"extra"}), std::logic_error);
}

TEST_CASE("a group names a workload, or one process with its pid first") {
  const Group group({.process = "java", .pod = "web", .pid = "7"});
  CHECK(listed(series_key("gpu_process_memory_used_bytes", {"vram"}, group)) ==
        "pool=vram;process=java;workload_pod=web;pid=7;");
  CHECK(listed(series_key("jvm_threads_current", {}, group)) ==
        "pid=7;main=java;workload_pod=web;");
}

TEST_CASE("values that are repaired alike are one series") {
  CHECK(series_key("gpu_temperature_celsius", {"\xFF"}) ==
        series_key("gpu_temperature_celsius", {std::string_view("\0", 1)}));
  CHECK(Group({.process = "\xFF"}) == Group({.process = "\xFE"}));
  CHECK(Group(Workload{}) == Group({.process = "(unknown)"}));
}

}  // namespace gputally
