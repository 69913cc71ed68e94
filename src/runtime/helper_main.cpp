#include "runtime/helper_main.h"

#include <cstdlib>

#include "helper/launcher.h"
#include "host/process.h"
#include "host/signals.h"
#include "host/thread.h"
#include "runtime/direct_reader.h"

namespace gputally {
namespace {

void take_jobs(Channel& channel, Reader& reader) {
  Mailbox mailbox(channel);
  while (const auto job = mailbox.receive<Job>()) {
    reader.run(*job, [&](Event event) {
      ProcessUsage usage;
      add_memory(usage);
      event.helper_bytes = usage.resident_bytes;
      mailbox.send(event);
    });
  }
}

TaskResult result_of(const Briefing& briefing, const HelperWork& work) {
  try {
    return {true, work.run_task(briefing)};
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

[[noreturn]] void serve(const Channels& channels, const HelperWork& work) {
  Mailbox lifeline(*channels[briefing_channel]);
  const Briefing briefing = lifeline.receive<Briefing>().value();
  name_this_thread("gputally-" + briefing.source);
  DirectReader reader([&] { return work.make_source(briefing); });
  try {
    if (briefing.task) {
      start_thread("task", [&] { Mailbox(*channels[0]).send(result_of(briefing, work)); });
    } else {
      start_thread("main lane", [&] { take_jobs(*channels[index_of(Lane::main)], reader); });
      start_thread("background lane",
                   [&] { take_jobs(*channels[index_of(Lane::background)], reader); });
    }
  } catch (const std::system_error&) {
    exit_now(EXIT_FAILURE);
  }
  // This thread never enters the library, so it always sees the parent go, even by SIGKILL.
  lifeline.receive<Briefing>();
  exit_now(EXIT_SUCCESS);
}

}  // namespace

bool is_helper(std::span<const char* const> arguments) {
  return arguments.size() == 4 && arguments[1] == helper_argument;
}

void run_helper(std::span<const char* const> arguments, const HelperWork& work) {
  try {
    serve(become_child(arguments.back()), work);
  } catch (const std::exception&) {
    exit_now(EXIT_FAILURE);  // it was not started by a gputally of this version
  }
}

}  // namespace gputally
