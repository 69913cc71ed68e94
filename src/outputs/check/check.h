// The verdict on the machine's GPUs, for a scheduler's or a monitor's health check.
#pragma once

#include "model/view.h"

namespace gputally {

inline constexpr int cannot_tell_status = 3;

struct CheckReport {
  int status = cannot_tell_status;  // as Nagios has them
  std::string text;
};

// `is_complete` says that every GPU has been read, or has failed to be.
CheckReport check_report(const View& view, bool is_complete, bool as_json);

}  // namespace gputally
