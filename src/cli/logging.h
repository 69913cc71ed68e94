// Log lines on standard error, as logfmt or JSON. Whatever a message holds, it stays one line.
#pragma once

#include <string_view>

#include "host/log.h"

namespace gputally {

enum class LogFormat { logfmt, json };

struct LogSettings {
  LogLevel level = LogLevel::info;
  LogFormat format = LogFormat::logfmt;
};

// Both throw std::invalid_argument with the cause.
LogLevel parse_log_level(std::string_view text);
LogFormat parse_log_format(std::string_view text);

// Call before any thread starts.
void start_logging(const LogSettings& settings);

}  // namespace gputally
