// Log lines. They go nowhere until a sink is set, as in a program that links the library.
// Any thread.
#pragma once

#include <atomic>

#include <fmt/format.h>

namespace gputally {

enum class LogLevel { debug, info, warn, error };

inline std::atomic<void (*)(LogLevel, std::string_view)> log_sink = nullptr;

template <class... Arguments>
void log_line(LogLevel level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (const auto sink = log_sink.load())
    sink(level, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace gputally
