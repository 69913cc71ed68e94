// The names that Docker and Podman gave their containers, found without their sockets. Linux only.
// Any thread.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "host/file.h"
#include "host/pid.h"
#include "host/time.h"

namespace gputally {

// Gives the name of the container with this id, or nothing.
using NameLookup = std::function<std::string(const std::string& id)>;

class ContainerNames {
 public:
  ContainerNames(Path procfs, NameLookup docker_name)
      : procfs_(std::move(procfs)), docker_name_(std::move(docker_name)) {}

  // `member` is a process in it.
  std::string find(const std::string& id, Pid member, Instant now);

 private:
  struct Entry {
    std::string name;
    Instant read_at;
  };

  std::string podman_name(const std::string& id, Pid member) const;

  const Path procfs_;
  const NameLookup docker_name_;
  std::mutex mutex_;
  std::map<std::string, Entry> by_id_;
};

}  // namespace gputally
