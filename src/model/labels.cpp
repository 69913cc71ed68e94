#include "model/labels.h"

#include <algorithm>
#include <utility>

namespace gputally {
namespace {

bool has_too_many_values(const SeriesKey& key) {
  const std::string& values = key.labels.values;
  if (values.empty()) return false;
  const auto names = key.metric->own_labels();
  return names.empty() || std::count(values.begin(), values.end(), '\0') >
                              std::count(names.begin(), names.end(), ',');
}

}  // namespace

std::string_view Labels::operator[](std::size_t position) const {
  std::string_view rest = values;
  for (; position > 0; --position) take_piece(rest, '\0');
  return take_piece(rest, '\0');
}

bool SeriesKey::is_well_formed() const {
  for (std::string_view rest = labels.values; !rest.empty();) {
    const auto value = take_piece(rest, '\0');
    if (!is_ascii(value) && repair_utf8(value) != value) return false;
  }
  return !has_too_many_values(*this) && !labels.values.ends_with('\0') &&
         static_cast<bool>(labels.group) == (metric->origin != Origin::none);
}

SeriesKey series_key(Metric metric, LabelValues values, Group group) {
  SeriesKey key{metric, {.group = std::move(group)}};
  std::string& joined = key.labels.values;
  std::size_t separators = 0;
  for (const auto value : values) {
    if (!value.empty()) {
      if (separators > 0) joined.append(std::exchange(separators, 0), '\0');
      joined += is_ascii(value) ? value : std::string_view(repair_utf8(value));
    }
    ++separators;
  }
  if (has_too_many_values(key))
    throw std::logic_error("too many labels for " + std::string(metric->name));
  return key;
}

}  // namespace gputally
