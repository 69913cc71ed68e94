#include "collectors/intel_gl/preload/publisher.h"

#include <algorithm>
#include <cmath>

namespace gputally::intel_gl {
namespace {

perfdata::Long create_output(perfdata::Region& region, const GlFamily& family,
                             const std::string& query, const std::string& counter) {
  const auto name =
      std::string(gl_name_prefix).append(family.metric->name) + "\t" + query + "\t" + counter;
  const bool is_total = family.metric->type() == Type::counter;
  return region.create_long(
      name, perfdata::Units::none,
      is_total ? perfdata::Variability::monotonic : perfdata::Variability::variable);
}

}  // namespace

void PublishedQuery::add(std::span<const char> data, double cpu_seconds) {
  const std::lock_guard lock(mutex_);
  totals_.add(data, cpu_seconds);
  const auto& lines = totals_.lines();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == outputs_.size())
      outputs_.push_back(create_output(region_, lines[i].family, name_, lines[i].counter));
    outputs_[i].set(std::llround(std::min(lines[i].value * lines[i].family.per_unit, 0x1p62)));
  }
}

Publisher::Publisher()
    : region_(65536), frames_(create_output(region_, gl_family::frames, "", "")) {}

Publisher& Publisher::instance() {
  static auto* const publisher = new Publisher;
  return *publisher;
}

PublishedQuery& Publisher::query(const Query& query, const std::vector<Counter>& counters) {
  const std::lock_guard lock(mutex_);
  return queries_.try_emplace(query.name, region_, query, counters).first->second;
}

}  // namespace gputally::intel_gl
