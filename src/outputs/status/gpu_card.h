// One GPU on the status page.
#pragma once

#include "model/view.h"

namespace gputally {

// `problems` is HTML.
std::string gpu_card(const DeviceView& gpu, std::string_view problems, Instant now);

// A paragraph for each, of a GPU or of the host.
std::string health_problems(const DeviceView& device);

}  // namespace gputally
