#include "outputs/prometheus/page_writer.h"

#include "tests/support/check.h"

namespace gputally {
namespace {

std::string sample_page(Format format) {
  const Family info{.name = "gpu_info", .help = "Who."};
  const Family energy{.name = "gpu_energy_joules_total", .help = "Used."};
  PageWriter writer(format);
  writer.add(info, R"(gpu="a")", R"(model="m")", 1);
  writer.add(energy, R"(gpu="a")", "", 0.07);
  writer.add(energy, "", "", 17163091968);
  return std::move(writer).finish();
}

}  // namespace

TEST_CASE("the text format names families in full") {
  CHECK(sample_page(Format::text) == R"(# HELP gpu_info Who.
# TYPE gpu_info gauge
gpu_info{gpu="a",model="m"} 1
# HELP gpu_energy_joules_total Used.
# TYPE gpu_energy_joules_total counter
gpu_energy_joules_total{gpu="a"} 0.07
gpu_energy_joules_total 17163091968
)");
}

TEST_CASE("label values are escaped, and left out when empty") {
  std::string labels;
  for (const char* value : {"a\"b\\c\nd", "", "e"}) append_label(labels, "x", value);
  CHECK(labels == R"(x="a\"b\\c\nd",x="e")");
}

TEST_CASE("OpenMetrics has stems, units and an end") {
  CHECK(sample_page(Format::openmetrics) == R"(# HELP gpu Who.
# TYPE gpu info
gpu_info{gpu="a",model="m"} 1
# HELP gpu_energy_joules Used.
# TYPE gpu_energy_joules counter
# UNIT gpu_energy_joules joules
gpu_energy_joules_total{gpu="a"} 0.07
gpu_energy_joules_total 17163091968
# EOF
)");
}

}  // namespace gputally
