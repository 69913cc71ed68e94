// Hands the newest result of one thread to others. Any thread.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "host/time.h"

namespace gputally {

template <class Value>
class Latest {
 public:
  void publish(Value value) {
    auto fresh = std::make_shared<const Value>(std::move(value));
    const std::lock_guard lock(mutex_);
    value_.swap(fresh);
    published_.notify_all();
  }

  // Null until there is one. Just after start-up it waits a moment for the first.
  std::shared_ptr<const Value> get() {
    std::unique_lock lock(mutex_);
    published_.wait_until(lock, first_due_, [this] { return value_ != nullptr; });
    return value_;
  }

 private:
  const Instant first_due_ = after(Clock::now(), Seconds{0.25});
  std::mutex mutex_;
  std::condition_variable published_;
  std::shared_ptr<const Value> value_;
};

}  // namespace gputally
