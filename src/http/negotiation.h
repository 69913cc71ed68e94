// What a scraper's request headers ask for. Any thread.
#pragma once

#include <optional>
#include <string_view>

#include "host/time.h"
#include "outputs/prometheus/page_writer.h"

namespace gputally {

// OpenMetrics only for a client that names it or refuses text.
Format choose_format(std::string_view accept);

bool accepts_gzip(std::string_view accept_encoding);

// How long to wait for devices, given X-Prometheus-Scrape-Timeout-Seconds.
std::optional<Seconds> patience_for(std::string_view timeout_header);

}  // namespace gputally
