// Starts helper processes, and keeps track of those that were killed until they are gone.
// Any thread.
#pragma once

#include <map>

#include "helper/mailbox.h"

namespace gputally {

// The first argument of this program when it runs as a helper.
inline constexpr std::string_view helper_argument = "--as-helper";

class Launcher {
 public:
  // `flags` are given to each helper, so that its collectors are set up like its parent's.
  explicit Launcher(FlagValues flags) : flags_(std::move(flags)) {}

  // Throws std::system_error.
  std::shared_ptr<Child> start(const std::string& source, std::optional<TaskCall> task = {});
  void kill(const std::string& source, std::shared_ptr<Child> helper);
  // How many of the source's killed helpers still exist.
  std::size_t count_unkillable(const std::string& source);

 private:
  const FlagValues flags_;
  std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<Child>> killed_;
};

// For a helper whose channel has closed, such as "ended with signal 11". It waits only a moment.
std::string how_it_ended(Child& helper);

}  // namespace gputally
