// The programs on the simulated GPUs.
#pragma once

#include "collectors/demo/machine.h"
#include "model/client.h"

namespace gputally::demo {

std::vector<Client> simulate_clients(const Model& model, double load, double busy_seconds);

}  // namespace gputally::demo
