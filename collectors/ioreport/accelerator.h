// A GPU as the I/O Registry shows it. One thread at a time.
#pragma once

#include "collectors/ioreport/registry.h"
#include "model/source.h"
#include "workloads/process_namer.h"

namespace gputally::ioreport {

enum class Vendor { apple, amd, intel, other };

struct Accelerator {
  std::shared_ptr<const System> system;
  std::uint64_t id = 0;
  Vendor vendor = Vendor::other;
  bool has_the_fans = false;  // they are the machine's, and are shown once

  // Throws std::runtime_error when it is gone.
  Entry find() const;
};

struct Listed {
  Accelerator accelerator;
  Identity identity;
};
std::vector<Listed> list_accelerators(const std::shared_ptr<const System>& system);

// From the driver's PerformanceStatistics.
void report_statistics(const Accelerator& accelerator, Reading& out);

std::unique_ptr<Probe> make_apple_gpu_probe(const Accelerator& accelerator);
std::unique_ptr<Probe> make_background_probe(const Accelerator& accelerator,
                                             const WorkloadSettings& workloads);

}  // namespace gputally::ioreport
