// Kubernetes names from the file names of the kubelet's logs. No log is ever opened.
// One thread at a time.
#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "host/file.h"
#include "host/time.h"

namespace gputally {

class PodNames {
 public:
  struct Names {
    std::string pod_namespace;
    std::string pod;
    std::string container;
  };

  explicit PodNames(Path logs) : logs_(std::move(logs)) {}

  Names find(const std::string& container_id, const std::string& pod_uid, Instant now);

 private:
  void list_logs(Instant now);

  Path logs_;
  std::unordered_map<std::size_t, std::string> by_hash_;  // of a container's id or a pod's uid
  std::unordered_map<std::size_t, Instant> sought_at_;    // likewise
  std::set<std::string> not_listed_;
  Instant listed_at_;
};

}  // namespace gputally
