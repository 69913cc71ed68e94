// The threads that carry out jobs. One does them all while they are quick, which saves wake-ups.
// More join while jobs are left waiting, so that a slow or stuck call holds up no other.
// Every method needs the lock that `work` is given.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "host/time.h"

namespace gputally {

class Crew {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // How long jobs wait before another thread joins.
  static constexpr Seconds patience{0.005};

  // Call it while jobs are waiting. `run_thread` must keep the crew alive, lock, and call `serve`.
  // If no thread can start, the jobs go on waiting.
  void rouse(Instant now, const std::function<void()>& run_thread);
  // `work` does one job, and returns false if there is none.
  void serve(Lock& lock, const std::function<bool()>& work);
  void stop();

  std::size_t size() const { return size_; }

 private:
  struct Sleeper {
    std::condition_variable woken;
    bool is_needed = false;
  };

  bool sleep(Lock& lock);

  std::vector<Sleeper*> sleepers_;  // the last is woken first, so that the others can end
  std::size_t size_ = 0;
  Instant roused_at_;
  bool is_one_coming_ = false;  // roused, and not yet given a core
  bool is_stopping_ = false;
};

}  // namespace gputally
