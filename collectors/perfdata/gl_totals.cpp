#include "collectors/perfdata/gl_totals.h"

#include <algorithm>

#include "host/text.h"
#include "metrics/gl_families.h"

namespace gputally::perfdata {
namespace {

constexpr Seconds afterlife = std::chrono::minutes(10);
constexpr std::size_t longest_gl_name = 600;

}  // namespace

void GlTotals::add(const Counters& counters, const Workload& workload, Baselines& baselines,
                   Instant now) {
  std::string labels;
  for (const Entry& entry : counters.entries()) {
    if (!entry.number || entry.number < 0 || !entry.name.starts_with(gl_name_prefix) ||
        entry.name.size() > longest_gl_name)
      continue;
    auto parts = split(entry.name.substr(gl_name_prefix.size()), "\t");  // family, query, counter
    const auto* family =
        std::find_if(gl_family::all.begin(), gl_family::all.end(), [&](const GlFamily& known) {
          return !parts.empty() && known.metric->name == parts[0] &&
                 split(known.metric->labels, ",").size() + 1 == parts.size();
        });
    if (family == gl_family::all.end()) continue;
    if (labels.empty()) labels = workload_labels(workload);
    if (!groups_.contains(labels) && groups_.size() >= max_groups_)
      labels = workload_labels({.process = "(other)"});
    Group& group = groups_[labels];
    group.seen_at = now;

    parts.resize(3);
    auto key = series_key(family->metric, {parts[1], parts[2]}, labels);
    if (!group.values.contains(key) && group.values.size() >= max_counters_) continue;
    const double value = static_cast<double>(*entry.number) / family->per_unit;
    double& shown = group.values[std::move(key)];
    double& before = baselines[std::string(entry.name)];
    shown = family->metric->type() == Type::counter ? shown + std::max(value - before, 0.0) : value;
    before = std::max(before, value);
  }
}

void GlTotals::report(Reading& out) {
  std::erase_if(groups_,
                [&](const auto& entry) { return out.time - entry.second.seen_at > afterlife; });
  for (const auto& [labels, group] : groups_) {
    for (const auto& [key, value] : group.values) {
      if (key.metric->type() == Type::counter || group.seen_at == out.time)
        out.gauges.push_back({key, value});
    }
  }
}

}  // namespace gputally::perfdata
