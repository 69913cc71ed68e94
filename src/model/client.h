// One user of a GPU, as any source sees it. The engine adds clients up by group.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/pid.h"
#include "model/workload.h"

namespace gputally {

// What it means when a client's counter falls.
enum class Fall {
  dip,      // it is noisy, and will pass its highest value again
  shrink,   // a part of the sum has gone, and the rest counts on
  restart,  // it started again from zero
};

// Busy time over the client's life, summed over the engines of one kind.
struct EngineCounter {
  std::string engine;
  std::uint64_t raw = 0;  // nanoseconds, or cycles of `clock`
  std::optional<std::uint64_t> clock;
  unsigned capacity = 1;
  Fall fall = Fall::dip;
};

struct Client {
  std::string id;  // unique on its GPU and never reused, whichever process holds it
  // The process table turns a pid into a group. A group that the source gives stands, unless the
  // pid is of the command of "gputally run". With neither, it is the trace of a process that ended
  // before it could be named.
  Group group;
  std::optional<Pid> pid;
  bool predates_exporter = false;       // its counters so far are then only a baseline
  bool counters_cover_all_work = true;  // so that they can stand for the GPU's
  std::vector<EngineCounter> counters;
  // By engine, since the previous reading, for sources that take the rises themselves.
  std::map<std::string, double> busy_seconds;
  // By engine, where the driver keeps no time: the share of the interval that its samples suggest,
  // or nothing if it has none. They serve to divide the GPU's own busy time.
  std::map<std::string, std::optional<double>> shares;
  bool keeps_gpu_awake = false;
  std::map<std::string, double> memory_bytes;     // by pool
  std::map<std::string, double> partition_bytes;  // the same memory, by the slice that it is in
};

}  // namespace gputally
