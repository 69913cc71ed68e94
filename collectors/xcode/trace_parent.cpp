#include "collectors/xcode/trace_parent.h"

#include <fmt/core.h>

#include "host/process.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

std::vector<std::string> child_command(const Settings& settings, unsigned generation,
                                       const std::vector<Path>& files) {
  std::vector<std::string> command{
      own_executable(), "--xcode.trace-library=" + settings.trace_library.string(),
      fmt::format("--xcode.trace-timeout={}s", settings.trace_timeout.count()), "shader-trace",
      std::to_string(generation)};
  for (const auto& file : files)
    command.push_back(std::filesystem::absolute(file).string());  // so never a flag
  return command;
}

}  // namespace

TraceAnalysis::TraceAnalysis(const Settings& settings, unsigned generation,
                             const std::vector<Path>& files)
    : time_limit_(after(Clock::now(), settings.trace_timeout)),
      child_(child_command(settings, generation, files)) {}

bool TraceAnalysis::finish_by(Instant deadline, const std::string& profile, Reading& out) {
  const auto outcome = child_.wait_until(std::min(deadline, time_limit_));
  if (!outcome && Clock::now() < time_limit_) return false;
  if (!outcome || !outcome->succeeded) {
    std::string why = "it took longer than --xcode.trace-timeout";
    if (outcome)
      why = outcome->signal != 0
                ? fmt::format("Xcode's library crashed with signal {}", outcome->signal)
                : std::string(trim(outcome->output));
    out.missing({"traces of " + profile, Cause::failed, why});
    return true;
  }
  for (const auto line : split(outcome->output, "\n")) {
    const auto words = split(line, " ");
    if (words.size() < 3 || words[0] != "result") continue;
    out.gauge("gpu_shader_trace_events", {profile, words[1]}, parse_decimal(words[2]));
    if (words.size() > 3)
      out.gauge("gpu_shader_trace_lifetime_seconds", {profile, words[1]}, parse_decimal(words[3]));
  }
  return true;
}

}  // namespace gputally::xcode
