// The perfdata collector: JVMs, and any program that publishes counters in their format.
#pragma once

#include <set>

#include "collectors/collector.h"

namespace gputally::perfdata {

struct Settings {
  std::set<std::string, std::less<>> strings;  // the string counters to export
  std::size_t max_processes = 256;
  std::size_t max_counters = 512;   // an application's own, per process
  std::size_t max_series = 20'000;  // of all processes' own counters together
};

Collector collector(Flags& flags);

}  // namespace gputally::perfdata
