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

// Rounded up, and 0 once it has passed.
inline int milliseconds_until(Instant deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  return left > 0 ? static_cast<int>(left) : 0;
}

// Only for telling when something happened.
inline double unix_seconds() {
  return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace gputally
