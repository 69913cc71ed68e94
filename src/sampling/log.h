// Logs to the spdlog logger named "gputally". A program that links the library has none unless it
// registers one, so its own output is left alone. Any thread.
#pragma once

#include <spdlog/spdlog.h>

namespace gputally {

inline void log_line(spdlog::level::level_enum level, std::string_view message) {
  if (const auto logger = spdlog::get("gputally")) logger->log(level, "{}", message);
}

}  // namespace gputally
