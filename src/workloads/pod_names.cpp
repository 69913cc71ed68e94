#include "workloads/pod_names.h"

#include "host/text.h"
#include "workloads/cgroup.h"

namespace gputally {
namespace {

struct Log {
  std::string_view id;  // a container's, or a pod's uid
  std::string_view pod_namespace;
  std::string_view pod;
  std::string_view container;
};

// <namespace>_<pod>_<uid> or <pod>_<namespace>_<container>-<id>.log. Kubernetes allows no '_' in
// these.
Log parse_log_name(std::string_view name) {
  const auto parts = split(name, "_");
  if (parts.size() != 3) return {};
  if (!parts[2].ends_with(".log")) return {parts[2], parts[0], parts[1]};
  const auto stem = parts[2].substr(0, parts[2].size() - 4);
  const auto dash = stem.rfind('-');
  if (dash == std::string_view::npos || !is_container_id(stem.substr(dash + 1))) return {};
  return {stem.substr(dash + 1), parts[1], parts[0], stem.substr(0, dash)};
}

std::size_t hash_of(std::string_view id) { return std::hash<std::string_view>{}(id); }

}  // namespace

// Logs of ended pods can pile up without end, so past a limit only the ones sought are kept.
void PodNames::list_logs(Instant now) {
  constexpr std::size_t most_names = 25'000;
  by_hash_.clear();
  std::erase_if(sought_at_, [&](const auto& entry) { return now - entry.second > Seconds{600}; });
  listed_at_ = now;
  for (const char* folder : {"containers", "pods"}) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(logs_ / folder, error), end;
         !error && entry != end; entry.increment(error)) {
      std::string name = entry->path().filename().string();
      const auto id = parse_log_name(name).id;
      const std::size_t hash = hash_of(id);
      if (!id.empty() && (by_hash_.size() < most_names || sought_at_.contains(hash)))
        by_hash_[hash] = std::move(name);
    }
    throw_if_exhausted(error);
  }
}

PodNames::Names PodNames::find(const std::string& container_id, const std::string& pod_uid,
                               Instant now) {
  const std::string& id = container_id.empty() ? pod_uid : container_id;
  if (id.empty()) return {};
  sought_at_[hash_of(container_id)] = sought_at_[hash_of(pod_uid)] = now;
  if (!by_hash_.contains(hash_of(id))) {
    // A new id is looked up at once. One that has no log, such as Docker's, only now and then.
    if (now - listed_at_ > Seconds{10}) not_listed_.clear();
    if (not_listed_.insert(id).second && listed_at_ != now) list_logs(now);
  }
  for (const auto* key : {&container_id, &pod_uid}) {
    const auto found = by_hash_.find(hash_of(*key));
    const Log log = found == by_hash_.end() ? Log{} : parse_log_name(found->second);
    if (!key->empty() && log.id == *key)
      return {std::string(log.pod_namespace), std::string(log.pod), std::string(log.container)};
  }
  return {};
}

}  // namespace gputally
