// A view as a page for Prometheus. Any thread.
#pragma once

#include "model/view.h"
#include "outputs/prometheus/page_writer.h"

namespace gputally {

// increase() cannot see what a total did before its first sample. So one that is new since a
// scraper's `last_view` is written as the zero that it was at its birth, and has its value from the
// next page on.
void write_view(const View& view, PageWriter& writer, std::optional<Instant> last_view = {});

}  // namespace gputally
