#include "model/workload.h"

#include "host/text.h"

namespace gputally {

Group::Group(Workload workload) {
  if (workload.process.empty()) workload.process = unknown_process;
  for (const auto& [name, field] : workload_labels) {
    if (!is_ascii(workload.*field)) workload.*field = repair_utf8(workload.*field);
  }
  workload_ = std::make_shared<const Workload>(std::move(workload));
}

}  // namespace gputally
