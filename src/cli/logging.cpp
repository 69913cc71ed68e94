#include "cli/logging.h"

#include <algorithm>
#include <array>
#include <mutex>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#ifdef _WIN32
#include <spdlog/sinks/win_eventlog_sink.h>
#endif

#include "host/process.h"
#include "host/signals.h"
#include "host/text.h"

namespace gputally {
namespace {

constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warn", "error"};

// Writes the level and the message, whose quoting suits both formats.
class LevelAndMessage : public spdlog::custom_flag_formatter {
 public:
  explicit LevelAndMessage(LogFormat style) : style_(style) {}

  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const auto level = level_names.at(static_cast<std::size_t>(entry.level - spdlog::level::debug));
    const auto message = quote({entry.payload.data(), entry.payload.size()});
    out.append(style_ == LogFormat::json ? fmt::format(R"("level":"{}","msg":{})", level, message)
                                         : fmt::format("level={} msg={}", level, message));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<LevelAndMessage>(style_);
  }

 private:
  LogFormat style_;
};

spdlog::level::level_enum spdlog_level(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::debug + static_cast<int>(level));
}

spdlog::sink_ptr make_sink() {
#ifdef _WIN32
  if (is_service()) return std::make_shared<spdlog::sinks::win_eventlog_sink_mt>("gputally");
#endif
  return std::make_shared<spdlog::sinks::stderr_sink_mt>();
}

// A reader of the log that has stalled must not hold up the threads that read the GPUs.
class Log {
 public:
  void replace(std::unique_ptr<spdlog::logger> logger) { logger_ = std::move(logger); }

  void write(LogLevel level, std::string_view message) {
    if (!logger_->should_log(spdlog_level(level))) return;
    const std::lock_guard lock(mutex_);
    if (!wait_for_room_in_stderr(std::chrono::milliseconds(dropped_ == 0 ? 500 : 0))) {
      ++dropped_;
      return;
    }
    if (dropped_ > 0)
      logger_->error("log lines lost while nothing read them: {}", std::exchange(dropped_, 0));
    logger_->log(spdlog_level(level), message);
  }

 private:
  std::unique_ptr<spdlog::logger> logger_;
  std::mutex mutex_;
  std::size_t dropped_ = 0;
};

}  // namespace

LogLevel parse_log_level(std::string_view text) {
  const auto* found = std::find(level_names.begin(), level_names.end(), to_lower(text));
  if (found != level_names.end()) return static_cast<LogLevel>(found - level_names.begin());
  throw std::invalid_argument(fmt::format("'{}' is not debug, info, warn or error", text));
}

LogFormat parse_log_format(std::string_view text) {
  if (to_lower(text) == "logfmt") return LogFormat::logfmt;
  if (to_lower(text) == "json") return LogFormat::json;
  throw std::invalid_argument(fmt::format("'{}' is not logfmt or json", text));
}

void start_logging(const LogSettings& settings) {
  auto formatter =
      std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc, "\n");
  formatter->add_flag<LevelAndMessage>('*', settings.format)
      .set_pattern(settings.format == LogFormat::json ? R"({"time":"%Y-%m-%dT%T.%eZ",%*})"
                                                      : "time=%Y-%m-%dT%T.%eZ %*");
  auto logger = std::make_unique<spdlog::logger>("gputally", make_sink());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog_level(settings.level));
  // Never destroyed, as a thread that was stuck in a driver may log at any time.
  static auto* const log = new Log;
  log->replace(std::move(logger));
  log_sink = [](LogLevel level, std::string_view message) { log->write(level, message); };
}

}  // namespace gputally
