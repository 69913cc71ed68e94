#include "tests/support/page.h"

#include <algorithm>

namespace gputally::test {

RowVisitor Page::collector() {
  return [this](const Row& row) {
    std::string labels(name_gpus_ ? row.gpu_label : "");
    if (!labels.empty() && !row.labels.empty()) labels += ',';
    labels += row.labels;
    const auto series = std::string(row.metric->name) + (labels.empty() ? "" : "{" + labels + "}");
    if (!values_.emplace(series, row.value).second) throw std::logic_error(series + " came twice");
  };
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
