#include "http/security/turnstile.h"

#include <algorithm>

namespace gputally {

bool Turnstile::pass(std::string_view address, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  Caller caller{address, line_.empty() ? 0 : line_.front()->round};
  for (const Caller* other : line_) {
    if (other->address == address) caller.round = other->round + 1;
  }
  line_.insert(std::find_if(line_.begin(), line_.end(),
                            [&](const Caller* other) { return other->round > caller.round; }),
               &caller);
  if (line_.size() > 1 + most_waiting_) {
    line_.back()->is_sent_away = true;
    line_.pop_back();
    if (!caller.is_sent_away) moved_.notify_all();
  }
  moved_.wait(lock, [&] { return caller.is_sent_away || line_.front() == &caller; });
  if (caller.is_sent_away) return false;

  lock.unlock();
  work();
  lock.lock();
  line_.pop_front();
  moved_.notify_all();
  return true;
}

std::size_t Turnstile::waiting() {
  const std::lock_guard lock(mutex_);
  return line_.empty() ? 0 : line_.size() - 1;
}

}  // namespace gputally
