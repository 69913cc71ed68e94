#include "runtime/crew.h"

#include "host/thread.h"

namespace gputally {

void Crew::rouse(Instant now, const std::function<void()>& run_thread) {
  const bool is_anyone_working = sleepers_.size() < size_;
  if (is_stopping_ || is_one_coming_ || (is_anyone_working && now - roused_at_ < patience)) return;
  roused_at_ = now;
  if (!sleepers_.empty()) {
    sleepers_.back()->is_needed = is_one_coming_ = true;
    sleepers_.back()->woken.notify_one();
    return sleepers_.pop_back();
  }
  try {
    start_thread("reader", run_thread);
    ++size_;
    is_one_coming_ = true;
  } catch (const std::system_error&) {
    // A limit on tasks. Nothing was handed to the thread, so nothing is lost.
  }
}

void Crew::serve(Lock& lock, const std::function<bool()>& work) {
  is_one_coming_ = false;
  while (!is_stopping_ && (work() || sleep(lock))) {
  }
  --size_;
}

// Returns whether there may be work. The last thread stays, in case no other can start.
bool Crew::sleep(Lock& lock) {
  constexpr std::chrono::seconds spare_lifetime{20};
  Sleeper self;
  sleepers_.push_back(&self);
  const auto is_called = [&] { return self.is_needed || is_stopping_; };
  if (size_ > 1) self.woken.wait_for(lock, spare_lifetime, is_called);
  if (size_ == 1) self.woken.wait(lock, is_called);
  std::erase(sleepers_, &self);
  if (self.is_needed) is_one_coming_ = false;
  return self.is_needed;
}

void Crew::stop() {
  is_stopping_ = true;
  for (Sleeper* sleeper : sleepers_) sleeper->woken.notify_one();
}

}  // namespace gputally
