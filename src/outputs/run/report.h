// What "gputally run" says when its command has ended.
#pragma once

#include "host/wrapped_command.h"
#include "outputs/run/run_tally.h"

namespace gputally {

struct RunReport {
  CommandEnding ending;
  std::vector<GpuUse> gpus;
};

std::string report_text(const RunReport& report);
std::string report_json(const RunReport& report);

}  // namespace gputally
