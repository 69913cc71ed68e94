// The programs on the simulated GPUs, and the pods and jobs that hold those.
#pragma once

#include "collectors/demo/machine.h"
#include "model/client.h"
#include "model/holding.h"
#include "workloads/process_namer.h"

namespace gputally::demo {

std::vector<Client> simulate_clients(const Model& model, const WorkloadSettings& settings,
                                     double load, double busy_seconds);
std::vector<Holding> simulate_holdings();

}  // namespace gputally::demo
