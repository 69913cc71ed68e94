// Label sets, held as the text that the page shows: sensor="core",fan="1". The text is also the
// series' key, so values that become equal when repaired can never give a series twice.
#pragma once

#include <compare>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "host/workload.h"
#include "metrics/metric.h"

namespace gputally {

// In the order of the catalogue row, without "gpu". An empty or missing value has no label.
using LabelValues = std::initializer_list<std::string_view>;

// Adds name="value", with the value repaired to valid UTF-8 and escaped.
void append_label(std::string& labels, std::string_view name, std::string_view value);

// Undoes append_label: each name with its value.
std::vector<std::pair<std::string, std::string>> parse_labels(std::string_view labels);

// Never empty: a process with no name is "(unknown)".
std::string workload_labels(const Workload& workload);

// All of them but the process's name.
void append_place_labels(std::string& labels, const Workload& workload);

// One series of a device.
struct SeriesKey {
  Metric metric;
  std::string labels;

  auto operator<=>(const SeriesKey&) const = default;
};

SeriesKey series_key(Metric metric, LabelValues values = {}, std::string_view more_labels = {});

}  // namespace gputally
