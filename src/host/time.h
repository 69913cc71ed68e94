// The program's one clock. It is monotonic, so a step of the wall clock changes no total.
#pragma once

#include <chrono>

namespace gputally {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Seconds = std::chrono::duration<double>;

constexpr Instant after(Instant start, Seconds span) {
  return start + std::chrono::duration_cast<Clock::duration>(span);
}

// Only for telling when something happened.
inline double unix_seconds() {
  return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace gputally
