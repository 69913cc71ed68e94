#include "collectors/perfdata/application.h"

#include "model/gl_families.h"

namespace gputally::perfdata {
namespace {

constexpr std::size_t longest_name = 256;
constexpr std::size_t longest_string = 1024;

// These hold the command line and properties, among the rest, and can never be asked for.
bool is_the_platforms(std::string_view name) {
  return name.starts_with("java.") || name.starts_with("sun.") || name.starts_with("com.sun.") ||
         name.starts_with("jdk.") || name.starts_with(gl_name_prefix);
}

Metric family_of(const Entry& entry) {
  struct Families {
    Metric total;
    Metric gauge;
  };
  const auto pick = [&](Families families) {
    return entry.is_monotonic ? families.total : families.gauge;
  };
  switch (entry.unit) {
    case Unit::events: return pick({"perfdata_events_total", "perfdata_current_events"});
    case Unit::bytes: return pick({"perfdata_bytes_total", "perfdata_size_bytes"});
    case Unit::ticks: return pick({"perfdata_seconds_total", "perfdata_duration_seconds"});
    case Unit::hertz: return "perfdata_frequency_hertz";
    default: return pick({"perfdata_units_total", "perfdata_value"});
  }
}

}  // namespace

void report_application(const Counters& counters, const Settings& settings, Allowance& allowance,
                        const Output& out) {
  for (const Entry& entry : counters.entries()) {
    if (entry.name.empty() || is_the_platforms(entry.name) ||
        (!entry.number && !settings.strings.contains(entry.name)))
      continue;
    if (entry.name.size() > longest_name || !allowance.take()) continue;
    if (!entry.number) {
      out.put("perfdata_string_info", {entry.name, entry.text.substr(0, longest_string)}, 1);
      continue;
    }
    const auto value = static_cast<double>(*entry.number);
    out.put(family_of(entry), {entry.name},
            entry.unit == Unit::ticks ? counters.to_seconds(value) : value);
  }
}

}  // namespace gputally::perfdata
