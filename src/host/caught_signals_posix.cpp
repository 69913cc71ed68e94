#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "host/caught_signals.h"
#include "host/child.h"

namespace gputally {
namespace {

int arrivals_end = -1;  // a handler has no context

void pass_on(int signal) {
  const int error = errno;
  const auto byte = static_cast<char>(signal);
  ::send(arrivals_end, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  errno = error;
}

}  // namespace

CaughtSignals::CaughtSignals(std::initializer_list<int> signals) {
  auto [ours, handlers] = make_socket_pair();
  static const Descriptor kept = std::move(handlers);
  arrivals_end = kept.get();
  arrivals_ = std::move(ours);
  sigemptyset(&signals_);
  for (const int signal : signals) {
    if (std::signal(signal, pass_on) == SIG_IGN) std::signal(signal, SIG_IGN);
    sigaddset(&signals_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

CaughtSignals::Wake CaughtSignals::wait(int descriptor, Instant deadline) {
  std::array<pollfd, 2> inputs{{{arrivals_.get(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
  ::pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  while (::poll(inputs.data(), inputs.size(), milliseconds_until(deadline)) < 0 && errno == EINTR) {
  }
  ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  char signal = 0;
  if (inputs[0].revents != 0) ::recv(arrivals_.get(), &signal, 1, 0);
  return {signal, inputs[1].revents != 0};
}

}  // namespace gputally
