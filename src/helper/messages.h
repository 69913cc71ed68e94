// What a helper and its parent say to each other. Any thread.
#pragma once

#include "flags/flags.h"
#include "model/event.h"

namespace gputally {

// One-off work with a vendor's library, as a collector declares it.
struct TaskCall {
  std::string name;
  std::vector<std::string> arguments;
};

struct TaskResult {
  bool succeeded = false;
  std::string text;  // the output, or the cause
};

// The parent's first message.
struct Briefing {
  std::string source;
  FlagValues flags;
  std::optional<TaskCall> task;  // without one, the helper takes jobs for the source
};

// For Briefing, Job, Event and TaskResult. `decode` throws wire::Garbled.
template <class Message>
void encode(const Message& message, std::string& bytes);
template <class Message>
Message decode(std::string_view bytes);

}  // namespace gputally
