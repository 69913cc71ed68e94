// NVML, loaded and initialised for as long as anyone holds a session. Letting go of the last one
// unloads it, so that a laptop's GPU can sleep. Any thread.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "collectors/nvml/api.h"
#include "model/reading.h"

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
  // It asks about no other GPU, which might be one that hangs. Throws std::runtime_error with the
  // cause.
  Handle find(const std::string& address, unsigned index) const;

  const Api api;
};

class Library {
 public:
  explicit Library(std::string name) : name_(std::move(name)) {}

  // Throws StartFailure. A failure stands until `allow_retry`.
  std::shared_ptr<Session> session();
  void allow_retry();
  // Loads it without starting it, which wakes no GPU. Throws StartFailure.
  void check_presence() const;

 private:
  const std::string name_;
  std::mutex mutex_;
  std::weak_ptr<Session> session_;
  std::optional<Missing> failure_;
};

}  // namespace gputally::nvml
