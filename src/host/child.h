// A child process, and the two-way channels between it and its parent. No shell is involved, and
// nothing here waits for a child to end, since one that is stuck in a driver may never do so.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/file.h"
#include "host/time.h"

namespace gputally {

// One thread at a time, but `interrupt` from any.
class Channel {
 public:
  virtual ~Channel() = default;

  // False when the other end is gone.
  virtual bool send(std::string_view bytes) = 0;
  // How many bytes came: 0 when the other end is gone, and nothing at the deadline.
  virtual std::optional<std::size_t> receive(std::span<char> buffer,
                                             std::optional<Instant> deadline) = 0;
  // From now on the other end counts as gone, also for a call that is waiting.
  virtual void interrupt() = 0;
};

using Channels = std::array<std::unique_ptr<Channel>, 3>;

// Any thread.
class Child {
 public:
  // Starts this program again with `arguments`, which are plain words. The child's output is
  // discarded. Throws std::system_error.
  explicit Child(const std::vector<std::string>& arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  Channel& channel(std::size_t number) const { return *channels_.at(number); }
  // Also interrupts the channels.
  void kill();
  // Such as "signal 11" or "status 1"; empty while the process exists.
  std::optional<std::string> ending();

 private:
  std::mutex mutex_;
  std::intptr_t process_ = 0;  // a pid or a handle
  std::optional<std::string> ending_;
  Channels channels_;
};

// Two connected descriptors, which close on exec. Not on Windows. Throws std::system_error.
std::array<Descriptor, 2> make_socket_pair();

// The child's side. `last_argument` is one that Child's constructor adds.
Channels become_child(std::string_view last_argument);

}  // namespace gputally
