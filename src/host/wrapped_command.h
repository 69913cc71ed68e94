// A user's command, started as if by the shell that started us: with the same streams,
// descriptors, limits and signals. One thread, but `includes` from any.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/file.h"
#include "host/pid.h"
#include "host/time.h"

namespace gputally {

// As with env and time, for a failure that is not the command's.
inline constexpr int wrapper_failure_status = 125;

struct CommandEnding {
  int status = 0;  // as a shell gives it: 128 plus a signal's number, or 126 or 127
  int signal = 0;
  std::error_code start_error;  // why it never ran
  Seconds lasted{};
  bool has_left_processes = false;
};

class WrappedCommand {
 public:
  // Make it before any thread starts or file is opened. Throws std::system_error, as `start` does.
  explicit WrappedCommand(std::vector<std::string> words);
  WrappedCommand(const WrappedCommand&) = delete;
  WrappedCommand& operator=(const WrappedCommand&) = delete;
  ~WrappedCommand();

  void start();
  // Meanwhile it passes on requests to end. Ctrl-C reaches the command by itself.
  std::optional<CommandEnding> wait_until(Instant deadline);
  // Whether the process is the command or descends from it.
  bool includes(const Path& procfs, Pid pid) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// With the command's status; or by its signal if that was Ctrl-C's, so that a shell's loop stops.
[[noreturn]] void exit_as(const CommandEnding& ending);

// Not on Windows. False where the line of parents cannot be followed.
bool descends_from(const Path& procfs, Pid pid, Pid ancestor);

}  // namespace gputally
