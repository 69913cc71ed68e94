#include "collectors/perfdata/gl_totals.h"

#include <algorithm>

#include "host/text.h"
#include "model/gl_families.h"

namespace gputally::perfdata {
namespace {

constexpr std::size_t longest_gl_name = 600;

}  // namespace

void GlTotals::add(const Counters& counters, const std::string& file, const Group& group,
                   Allowance& allowance, Instant now) {
  Values* values = nullptr;
  Baselines::OfClient* baselines = nullptr;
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
    if (family == gl_family::all.end() || !allowance.take()) continue;
    if (values == nullptr) {
      values = &groups_.admit(group, now, usual_scrape_interval, [](const Group&, const Values&) {})
                    .second;
      baselines = &baselines_.see(file);
    }

    parts.resize(3);
    auto key = series_key(family->metric, {parts[1], parts[2]});
    if (!values->by_series.contains(key) && values->by_series.size() >= max_counters_) continue;
    double& shown = values->by_series[std::move(key)];
    const auto raw = static_cast<std::uint64_t>(*entry.number);
    if (family->metric->type() == Type::counter) {
      shown += static_cast<double>(baselines->advance(entry.name, raw, Fall::dip).amount) /
               family->per_unit;
    } else {
      shown = static_cast<double>(raw) / family->per_unit;
    }
  }
}

void GlTotals::report(Reading& out) {
  groups_.begin_round(out.time);
  groups_.expire(out.time, std::nullopt, Seconds{0}, [](const Group&, const Values&) {});
  std::size_t ended_series = 0;
  for (auto& [group, values] : groups_) {
    // Groups that have ended would otherwise pile up past the budget.
    if (values.occupied_at != out.time && (ended_series += values.by_series.size()) > max_series_)
      values.by_series.clear();
    for (const auto& [key, value] : values.by_series) {
      if (key.metric->type() == Type::counter || values.occupied_at == out.time)
        out.gauges.push_back({{key.metric, {key.labels.values, group}}, value});
    }
  }
}

}  // namespace gputally::perfdata
