#include "helper/task.h"

#include "helper/wire.h"

namespace gputally {
namespace {

std::shared_ptr<Child> start_unless_piling_up(Launcher& launcher, const std::string& source,
                                              TaskCall call) {
  constexpr std::size_t most_unkillable = 4;
  if (launcher.count_unkillable(source) >= most_unkillable)
    throw std::runtime_error("earlier helpers are stuck in the kernel, and cannot be killed");
  return launcher.start(source, std::move(call));
}

}  // namespace

HelperTask::HelperTask(std::shared_ptr<Launcher> launcher, std::string source, TaskCall call,
                       Seconds time_limit)
    : launcher_(std::move(launcher)),
      source_(std::move(source)),
      ends_at_(after(Clock::now(), time_limit)),
      helper_(start_unless_piling_up(*launcher_, source_, std::move(call))),
      mailbox_(helper_->channel(0)) {}

std::optional<HelperTask::Outcome> HelperTask::wait_until(Instant deadline) {
  try {
    if (auto result = mailbox_.receive<TaskResult>(std::min(deadline, ends_at_))) {
      return Outcome{result->succeeded ? std::nullopt : std::optional(Cause::failed),
                     std::move(result->text)};
    }
  } catch (const wire::Garbled& error) {
    return Outcome{Cause::crashed, std::string("its helper ") + error.what()};
  }
  if (mailbox_.is_closed()) return Outcome{Cause::crashed, "its helper " + how_it_ended(*helper_)};
  if (Clock::now() < ends_at_) return std::nullopt;
  return Outcome{Cause::overdue, "it took longer than its time limit"};
}

}  // namespace gputally
