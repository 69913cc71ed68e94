// A thread that may get stuck in a driver for good. It is never joined: it keeps its own object
// alive, and others wait for it only until a deadline. Public methods: any thread.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "host/time.h"

namespace gputally {

class Loop : public std::enable_shared_from_this<Loop> {
 public:
  virtual ~Loop() = default;

  void start() {
    std::thread([self = shared_from_this()] {
      self->run();
      const std::lock_guard lock(self->mutex_);
      self->ended_ = true;
      self->progress_.notify_all();
    }).detach();
  }

  void request_stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    wake_.notify_one();
    progress_.notify_all();
  }

  // Returns whether the thread has ended.
  bool wait_until_ended(Instant deadline) {
    std::unique_lock lock(mutex_);
    return progress_.wait_until(lock, deadline, [this] { return ended_; });
  }

 protected:
  virtual void run() = 0;

  std::mutex mutex_;
  std::condition_variable wake_;      // for the thread
  std::condition_variable progress_;  // for those who wait on it
  bool stopping_ = false;

 private:
  bool ended_ = false;
};

}  // namespace gputally
