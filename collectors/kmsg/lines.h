// What the GPUs' drivers write into the kernel's log. Any thread.
#pragma once

#include <vector>

#include "model/health.h"

namespace gputally::kmsg {

// `record` is one line of /dev/kmsg. Each fault has the record's own time, and no `unix_time`. Its
// address is empty where the line has none.
std::vector<GpuFault> parse_record(std::string_view record);

}  // namespace gputally::kmsg
