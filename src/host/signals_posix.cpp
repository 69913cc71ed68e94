#include <pthread.h>

#include <csignal>
#include <cstdlib>

#include "host/signals.h"

namespace gputally {
namespace {

sigset_t stop_signals() {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

int run_program(const std::function<int()>& program) {
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, an ended child's pid could be reused unseen
  return program();
}

void exit_now(int status) { std::_Exit(status); }

void catch_stop_requests() {
  std::signal(SIGPIPE, SIG_IGN);  // a closed log pipe must not end monitoring
  const sigset_t signals = stop_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void wait_for_stop_request() {
  const sigset_t signals = stop_signals();
  int received = 0;
  ::sigwait(&signals, &received);
}

}  // namespace gputally
