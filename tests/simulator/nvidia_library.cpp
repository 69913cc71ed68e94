// The simulated libnvidia-ml, with one GPU and only the functions that the tally needs.

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/simulator/nvidia_state.h"

namespace gputally::simulator {

using namespace nvml;

namespace {

template <class Entry>
Status give_all(const std::vector<Entry>& all, unsigned* count, Entry* entries, Status if_none) {
  const unsigned room = *count;
  *count = static_cast<unsigned>(all.size());
  if (room < all.size()) return Status::insufficient_size;
  std::copy(all.begin(), all.end(), entries);
  return all.empty() ? if_none : Status::success;
}

template <class Value>
Status give(Value* place, std::type_identity_t<Value> value) {
  *place = value;
  return Status::success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names
extern "C" {
const NvidiaState* simulated_state = nullptr;

Status nvmlInit_v2() { return Status::success; }
Status nvmlShutdown() { return Status::success; }
Status nvmlSystemGetDriverVersion(char* text, unsigned room) {
  std::strncpy(text, simulated_state->driver_version(), room);
  return Status::success;
}
Status nvmlDeviceGetCount_v2(unsigned* count) { return give(count, 1); }
Status nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, Handle* device) {
  return give(device, reinterpret_cast<Handle>(&simulated_state));
}
Status nvmlDeviceGetPciInfo_v3(Handle /*device*/, PciInfo* pci) { return give(pci, {.bus = 3}); }
Status nvmlDeviceGetEnforcedPowerLimit(Handle /*device*/, unsigned* milliwatts) {
  return give(milliwatts, 300'000);
}
Status nvmlDeviceGetPowerUsage(Handle /*device*/, unsigned* milliwatts) {
  return give(milliwatts, simulated_state->milliwatts());
}
Status nvmlDeviceGetTotalEnergyConsumption(Handle /*device*/, std::uint64_t* millijoules) {
  return give(millijoules, simulated_state->millijoules());
}
Status nvmlDeviceGetMemoryInfo_v2(Handle /*device*/, MemoryV2* memory) {
  return give(memory, {.total = 80ULL << 30U, .used = simulated_state->used_bytes()});
}
Status nvmlDeviceGetUtilizationRates(Handle /*device*/, Utilization* percent) {
  const auto ring = simulated_state->samples(0);
  return give(percent, {ring.empty() ? 0 : static_cast<unsigned>(ring.back().value)});
}
Status nvmlDeviceGetSamples(Handle /*device*/, unsigned /*kind*/, std::uint64_t cursor,
                            ValueType* type, unsigned* count, Sample* samples) {
  *type = ValueType::u32;
  return give_all(simulated_state->samples(cursor), count, samples, Status::not_found);
}
Status nvmlDeviceGetProcessUtilization(Handle /*device*/, ProcessSample* samples, unsigned* count,
                                       std::uint64_t cursor) {
  return give_all(simulated_state->process_samples(cursor), count, samples, Status::not_found);
}
Status nvmlDeviceGetComputeRunningProcesses_v2(Handle /*device*/, unsigned* count,
                                               ProcessInfo* processes) {
  return give_all(simulated_state->processes(), count, processes, Status::success);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gputally::simulator
