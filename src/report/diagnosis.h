// What works, what is missing, why, and the cure.
#pragma once

#include "host/file.h"
#include "sampling/snapshot.h"

namespace gputally {

struct Finding {
  std::string what;
  std::string cause;
  std::string detail;
  std::string cure;
};

struct SourceDiagnosis {
  std::string name;
  std::string state;  // up, down or unused
  std::size_t gpus = 0;
  std::vector<Finding> missing;
};

struct GpuDiagnosis {
  std::string gpu;
  std::string model;
  std::string driver;
  std::string driver_version;
  std::string state;  // up, down or asleep
  std::vector<std::string> works;
  std::vector<Finding> missing;
};

struct Diagnosis {
  std::vector<SourceDiagnosis> sources;
  std::vector<GpuDiagnosis> gpus;
  std::vector<Finding> host;
};

Diagnosis diagnose(Sampler& sampler);

// Why Linux's procfs hides the host's processes, if it does.
std::optional<Finding> diagnose_procfs(const Path& procfs);

}  // namespace gputally
