#include "collectors/xcode/trace_parent.h"

#include "collectors/xcode/trace_child.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

TaskCall call_for(unsigned generation, const std::vector<Path>& files) {
  TaskCall call{trace_task, {std::to_string(generation)}};
  for (const auto& file : files) call.arguments.push_back(file.string());
  return call;
}

}  // namespace

TraceAnalysis::TraceAnalysis(const std::shared_ptr<Launcher>& launcher, Seconds time_limit,
                             unsigned generation, const std::vector<Path>& files)
    : task_(launcher, "xcode", call_for(generation, files), time_limit) {}

bool TraceAnalysis::finish_by(Instant deadline, const std::string& profile, Reading& facts) {
  const auto outcome = task_.wait_until(deadline);
  if (!outcome) return false;
  failure_ = outcome->failure;
  if (failure_) {
    facts.missing({Quantity::other, "traces of " + profile, *failure_, outcome->text,
                   failure_ == Cause::overdue ? "raise --xcode.trace-timeout" : ""});
    return true;
  }
  for (const auto line : split(outcome->text, "\n")) {
    const auto words = split(line, " ");
    if (words.size() < 2) continue;
    facts.gauge("gpu_shader_trace_events", {profile, words[0]}, parse_decimal(words[1]));
    if (words.size() > 2)
      facts.gauge("gpu_shader_trace_lifetime_seconds", {profile, words[0]},
                  parse_decimal(words[2]));
  }
  return true;
}

}  // namespace gputally::xcode
