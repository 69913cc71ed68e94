// The page at "/". Any thread.
#pragma once

#include "model/view.h"

namespace gputally {

// The view needs its trends. The page takes its style and script from -/status.css and -/status.js.
std::string status_page(const View& view, std::string_view host_name,
                        std::string_view metrics_path);

}  // namespace gputally
