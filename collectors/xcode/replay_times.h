// What streamData's nested archives tell about Xcode's replay. Any thread.
#pragma once

#include "collectors/xcode/archive.h"
#include "model/reading.h"

namespace gputally::xcode {

void report_replay_times(const Node& root, const std::string& profile, Reading& out);
void report_cycle_shares(const Node& root, std::size_t encoders, const std::string& profile,
                         Reading& out);

}  // namespace gputally::xcode
