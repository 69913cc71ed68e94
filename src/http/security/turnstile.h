// Lets one caller at a time do costly work. Addresses take turns, so that many callers from one
// address delay another's by one turn each at most. Any thread.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string>

namespace gputally {

class Turnstile {
 public:
  explicit Turnstile(std::size_t most_waiting) : most_waiting_(most_waiting) {}

  // Returns whether `work`, which must not throw, was done. When too many wait, the last in line
  // is sent away.
  bool pass(std::string_view address, const std::function<void()>& work);
  std::size_t waiting();

 private:
  struct Caller {
    std::string_view address;
    std::uint64_t round = 0;
    bool is_sent_away = false;
  };

  const std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable moved_;
  std::list<Caller*> line_;  // by round; the first is at work
};

}  // namespace gputally
