// A child process with a short output, for work that may crash. No shell is involved.
// One thread at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/file.h"
#include "host/time.h"

namespace gputally {

class Child {
 public:
  // Throws std::system_error when it cannot start.
  explicit Child(std::vector<std::string> command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // kills it

  struct Outcome {
    bool succeeded;
    int signal;          // that ended it, or 0
    std::string output;  // standard output and error
  };
  // Empty while it still runs.
  std::optional<Outcome> wait_until(Instant deadline);

 private:
  int pid_ = 0;
  Descriptor pipe_;
  std::string output_;
};

// For the child itself, so that it ends even if its parent is gone.
void end_this_process_after(Seconds limit);

}  // namespace gputally
