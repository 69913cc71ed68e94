// NVML, loaded and initialised for as long as anyone holds a session. Letting go of the last one
// unloads it, so that a laptop's GPU can sleep and an upgraded driver is picked up. Any thread.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "collectors/nvml/api.h"
#include "metrics/reading.h"

namespace gputally::nvml {

std::string describe(Status status);

struct StartFailure : std::runtime_error {
  StartFailure(const std::string& text, Cause why) : runtime_error(text), cause(why) {}
  Cause cause;
};

class Session {
 public:
  // Throws std::runtime_error with the cause.
  explicit Session(const std::string& library);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { api.shutdown(); }

  // The lower-case PCI address; empty when the GPU does not answer.
  std::string address_of(Handle device) const;
  // Throws std::runtime_error with the cause.
  Handle find(const std::string& address) const;

  const Api api;
  std::atomic<bool> is_retired = false;  // holders should let go
};

class Library {
 public:
  explicit Library(std::string name) : name_(std::move(name)) {}

  // Throws std::runtime_error with the cause. A failure stands until `allow_retry`.
  std::shared_ptr<Session> session();
  void allow_retry();
  // Has NVML initialised anew, which is the only way back from some losses.
  void restart();

 private:
  const std::string name_;
  std::mutex mutex_;
  std::weak_ptr<Session> session_;
  std::optional<Note> failure_;
};

}  // namespace gputally::nvml
