// Puts prometheus-cpp's counters and gauges on a page. Its own TextSerializer has no OpenMetrics
// and lets invalid UTF-8 through, which fails the whole scrape. Any thread.
#pragma once

#include <vector>

#include <prometheus/metric_family.h>

#include "outputs/prometheus/page_writer.h"

namespace gputally {

void write_families(const std::vector<prometheus::MetricFamily>& families, PageWriter& writer);

}  // namespace gputally
