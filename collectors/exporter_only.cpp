#include "collectors/exporter_only.h"

#include "collectors/batch/batch.h"
#include "collectors/docker/docker.h"
#include "collectors/kubelet/kubelet.h"

namespace gputally {

std::vector<Collector> declare_exporter_only([[maybe_unused]] Flags& flags,
                                             [[maybe_unused]] Context& settings) {
  std::vector<Collector> list;
#ifdef __linux__
  settings.workloads.docker_name = docker::name_lookup(flags);
  list.push_back(kubelet::collector(flags));
  list.push_back(batch::collector(flags));
#endif
  for (Collector& collector : list)
    collector.has_input = [&settings] { return settings.workloads.enabled; };
  return list;
}

}  // namespace gputally
