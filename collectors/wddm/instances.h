// The names of PDH's GPU counter instances. Any thread.
#pragma once

#include "collectors/wddm/abi.h"
#include "workloads/process_namer.h"

namespace gputally::wddm {

struct Instance {
  std::optional<Pid> pid;
  Luid luid{};
  unsigned physical = 0;  // within linked adapters; no index of the machine's GPUs
  std::optional<unsigned> node;
  std::string_view engine;  // from our own vocabulary
};

// From "[pid_P_]luid_H_L_phys_N[_eng_E_engtype_T]", in any letter case.
std::optional<Instance> parse_instance(std::string_view name);

}  // namespace gputally::wddm
