// What tells one series from another. Labels are values here: the catalogue has their names, and
// only an output escapes them.
#pragma once

#include <compare>
#include <initializer_list>
#include <string>
#include <string_view>

#include "host/text.h"
#include "model/metric.h"
#include "model/workload.h"

namespace gputally {

// In the order of the catalogue row, without "gpu". An empty or missing value has no label.
using LabelValues = std::initializer_list<std::string_view>;

struct Labels {
  // Valid UTF-8, so that values that would print alike are one series. A NUL parts them, and keeps
  // most series' values in one small string.
  std::string values;
  Group group;

  std::string_view operator[](std::size_t position) const;
  auto operator<=>(const Labels&) const = default;
};

// One series of a device.
struct SeriesKey {
  Metric metric = Metric::at(0);
  Labels labels;

  // Whether series_key could have made it.
  bool is_well_formed() const;
  auto operator<=>(const SeriesKey&) const = default;
};

SeriesKey series_key(Metric metric, LabelValues values = {}, Group group = {});

// Calls `visit(name, value)` for each of the catalogue row's labels that has a value, but "gpu".
template <class Visit>
void for_each_own_label(const SeriesKey& key, Visit visit) {
  std::string_view names = key.metric->own_labels();
  for (std::string_view values = key.labels.values; !values.empty();) {
    const auto name = take_piece(names, ',');
    if (const auto value = take_piece(values, '\0'); !value.empty()) visit(name, value);
  }
}

// The same for the labels that its group gives it.
template <class Visit>
void for_each_group_label(const SeriesKey& key, Visit visit) {
  if (!key.labels.group) return;
  const Workload& workload = *key.labels.group;
  const bool is_one_process = key.metric->origin == Origin::process;
  if (is_one_process) {
    visit("pid", workload.pid);
    visit("main", workload.process);
  }
  for (const auto& [name, field] : workload_labels) {
    const bool is_done = is_one_process && (field == &Workload::pid || field == &Workload::process);
    if (!is_done && !(workload.*field).empty()) visit(name, workload.*field);
  }
}

}  // namespace gputally
