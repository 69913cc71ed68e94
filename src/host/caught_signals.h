// Signals as input that one thread waits for, beside a descriptor. Not on Windows.
#pragma once

#include <csignal>
#include <initializer_list>

#include "host/file.h"
#include "host/time.h"

namespace gputally {

class CaughtSignals {
 public:
  // Make one, before any thread starts. A signal that was ignored, as under nohup, stays so.
  CaughtSignals(std::initializer_list<int> signals);

  struct Wake {
    int signal = 0;
    bool has_input = false;
  };
  // Gives neither at the deadline.
  Wake wait(int descriptor, Instant deadline);

 private:
  sigset_t signals_{};
  Descriptor arrivals_;
};

}  // namespace gputally
