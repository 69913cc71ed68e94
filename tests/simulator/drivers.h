// The GPUs that can be simulated.
#pragma once

#include <memory>

#include "tests/simulator/host.h"

namespace gputally::simulator {

enum class Sleep {
  never,
  held_awake,  // `power/control` is "auto", but a display keeps it awake
  suspends,
};

enum class Kfd { with_occupancy, without_occupancy, topology_denied };

struct Amd {
  Sleep sleep = Sleep::never;
  Kfd kfd = Kfd::without_occupancy;
  bool is_mi250 = false;  // two cards
};

struct Intel {
  bool is_xe = false;
  bool has_pmu = true;
  Sleep sleep = Sleep::never;
};

// What a process's utilization is the mean of.
enum class ProcessMean {
  // As on an H100 with driver 580: the samples since the cursor that name anyone. They name a slot,
  // so an ended process is left out at once, and the next to take its slot gets its samples.
  of_slots,
  since_cursor,  // as reported of older drivers: all samples since the cursor
};

struct Nvidia {
  ProcessMean mean = ProcessMean::of_slots;
  bool has_host_pids = false;  // in samples, as before driver 570
};

std::unique_ptr<Driver> make_driver(const Amd& model, Host& host);
std::unique_ptr<Driver> make_driver(const Intel& model, Host& host);
std::unique_ptr<Driver> make_driver(const Nvidia& model, Host& host);

}  // namespace gputally::simulator
