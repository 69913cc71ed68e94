#include "collectors/exporter_only.h"

#include "collectors/batch/batch.h"
#include "collectors/docker/docker.h"
#include "collectors/kmsg/kmsg.h"
#include "collectors/kubelet/kubelet.h"

namespace gputally {

std::vector<Collector> declare_exporter_only([[maybe_unused]] Flags& flags,
                                             [[maybe_unused]] Context& settings) {
  std::vector<Collector> list;
#ifdef __linux__
  settings.workloads.docker_name = docker::name_lookup(flags);
  list.push_back(kubelet::collector(flags));
  list.push_back(batch::collector(flags));
  for (Collector& collector : list)
    collector.has_input = [&settings] { return settings.workloads.enabled; };
  list.push_back(kmsg::collector());
#endif
  return list;
}

}  // namespace gputally
