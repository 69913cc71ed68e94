// What the engine wants done, besides its jobs.
#pragma once

#include <algorithm>

#include "host/log.h"
#include "model/event.h"

namespace gputally {

struct LogEntry {
  LogLevel level;
  std::string text;
};

struct Plan {
  std::vector<LogEntry> log;
  std::vector<std::pair<SourceId, ReaderId>> readers_to_end;
  bool has_job = false;
  Instant wake_at = Instant::max();  // when to ask again, if no event comes first

  void wake_by(Instant time) { wake_at = std::min(wake_at, time); }
  // Returns whether `time` has come, and plans to wake for it if not.
  bool has_come(Instant time, Instant now) {
    if (now < time) wake_by(time);
    return now >= time;
  }
};

}  // namespace gputally
