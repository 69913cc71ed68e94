// Takes readings from one device: opens its probe, respects its sleep, and meters the result.
// The device's worker thread only.
#pragma once

#include <functional>

#include "ledger/meter.h"
#include "sampling/fault_log.h"
#include "sampling/health.h"
#include "sampling/policy.h"
#include "sampling/sleep_gate.h"

namespace gputally {

class Reader {
 public:
  Reader(std::string_view source, Device device, const Policy& policy,
         std::function<Instant()> clock = Clock::now);

  // `wanted` is tick or full. Never throws: a probe's exception is a lost device.
  Statement read(Depth wanted, bool is_tick);
  bool is_settled() const { return is_settled_; }
  const DeviceHealth& health() const { return health_; }

 private:
  Reading read_probe(Depth depth);
  Reading probe(Depth wanted, SleepGate::Plan& plan);

  Device device_;
  std::function<Instant()> clock_;
  std::unique_ptr<Probe> probe_;
  SleepGate gate_;
  Meter meter_;
  FaultLog loss_log_;
  FaultLog notes_log_;
  DeviceHealth health_;
  std::size_t most_gauges_ = 0;
  bool is_settled_ = false;
};

}  // namespace gputally
