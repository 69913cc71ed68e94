// What the threads of one source share. Each thread holds a copy, because a stuck one outlives
// the sampler.
#pragma once

#include <memory>
#include <string>

#include "ledger/ledger.h"
#include "metrics/own_metrics.h"
#include "sampling/policy.h"

namespace gputally {

struct SourceContext {
  std::string name;
  int position = 0;  // in the list of sources
  Policy policy;
  std::shared_ptr<Ledger> ledger;
  std::shared_ptr<OwnMetrics> own_metrics;
};

}  // namespace gputally
