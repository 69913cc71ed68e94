#include "workloads/pod_names.h"

#include "host/text.h"
#include "workloads/cgroup.h"

namespace gputally {

// Kubernetes allows no '_' in these names.
void PodNames::list_logs(Instant now) {
  by_id_.clear();
  listed_at_ = now;
  for (const auto& name : list_names(logs_ / "pods")) {  // <namespace>_<pod>_<uid>
    const auto parts = split(name, "_");
    if (parts.size() == 3)
      by_id_[std::string(parts[2])] = {std::string(parts[0]), std::string(parts[1]), {}};
  }
  for (const auto& name :
       list_names(logs_ / "containers")) {  // <pod>_<namespace>_<container>-<id>.log
    const auto parts = split(name, "_");
    if (parts.size() != 3 || !parts[2].ends_with(".log")) continue;
    const auto stem = parts[2].substr(0, parts[2].size() - 4);
    const auto dash = stem.rfind('-');
    if (dash == std::string_view::npos || !is_container_id(stem.substr(dash + 1))) continue;
    by_id_[std::string(stem.substr(dash + 1))] = {std::string(parts[1]), std::string(parts[0]),
                                                  std::string(stem.substr(0, dash))};
  }
}

PodNames::Names PodNames::find(const std::string& container_id, const std::string& pod_uid,
                               Instant now) {
  const std::string& id = container_id.empty() ? pod_uid : container_id;
  if (id.empty()) return {};
  if (!by_id_.contains(id)) {
    // A new id is looked up at once. One that has no log, such as Docker's, only now and then.
    if (now - listed_at_ > Seconds{10}) not_listed_.clear();
    if (not_listed_.insert(id).second && listed_at_ != now) list_logs(now);
  }
  for (const auto* key : {&container_id, &pod_uid}) {
    if (const auto found = by_id_.find(*key); found != by_id_.end()) return found->second;
  }
  return {};
}

}  // namespace gputally
