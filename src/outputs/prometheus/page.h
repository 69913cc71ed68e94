// A view as a page for Prometheus. Any thread.
#pragma once

#include "model/view.h"
#include "outputs/prometheus/page_writer.h"

namespace gputally {

void write_view(const View& view, PageWriter& writer);

}  // namespace gputally
