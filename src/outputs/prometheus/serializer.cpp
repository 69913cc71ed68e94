#include "outputs/prometheus/serializer.h"

#include "host/text.h"

namespace gputally {

void write_families(const std::vector<prometheus::MetricFamily>& families, PageWriter& writer) {
  for (const auto& source : families) {
    const Family family{.name = source.name, .help = source.help};
    const bool is_counter = source.type == prometheus::MetricType::Counter;
    for (const auto& sample : source.metric) {
      std::string labels;
      for (const auto& [name, value] : sample.label) append_label(labels, name, repair_utf8(value));
      writer.add(family, labels, {}, is_counter ? sample.counter.value : sample.gauge.value);
    }
  }
}

}  // namespace gputally
