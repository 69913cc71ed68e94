#include "model/workload.h"

#include "host/text.h"

namespace gputally {

Group::Group(Workload workload) {
  if (workload.process.empty()) workload.process = unknown_process;
  *this = of_holder(std::move(workload));
}

Group Group::of_holder(Workload holder) {
  for (const auto& [name, field] : workload_labels) {
    if (!is_ascii(holder.*field)) holder.*field = repair_utf8(holder.*field);
  }
  Group group;
  group.workload_ = std::make_shared<const Workload>(std::move(holder));
  return group;
}

}  // namespace gputally
