#include "tests/support/page.h"

#include <algorithm>

#include "outputs/prometheus/page_writer.h"

namespace gputally::test {

Page::Page(const View& view, bool name_gpus) {
  for_each_sample(view, [&](const DeviceView& device, const Sample& sample) {
    std::string labels;
    const auto add = [&](std::string_view name, std::string_view value) {
      append_label(labels, name, value);
    };
    if (name_gpus) add("gpu", device.identity.gpu);
    for_each_own_label(sample.key, add);
    for_each_group_label(sample.key, add);
    auto series = std::string(sample.key.metric->name) + (labels.empty() ? "" : "{" + labels + "}");
    if (!values_.emplace(series, sample.value).second)
      throw std::logic_error(series + " came twice");
  });
}

double Page::operator[](const std::string& series) const {
  if (has(series)) return values_.at(series);
  std::string message = "no " + series + " among:";
  for (const auto& [name, value] : values_) message += "\n" + name;
  throw std::out_of_range(message);
}

std::size_t Page::count(const std::string& prefix) const {
  return static_cast<std::size_t>(
      std::count_if(values_.begin(), values_.end(),
                    [&](const auto& entry) { return entry.first.starts_with(prefix); }));
}

}  // namespace gputally::test
