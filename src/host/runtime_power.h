// Linux runtime power management of one device. Reading it never wakes the device.
// One thread at a time.
#pragma once

#include <optional>

#include "host/held_file.h"
#include "host/time.h"

namespace gputally {

struct PowerState {
  bool suspended = false;
  // Set where the device suspends once it has been left alone this long.
  std::optional<Seconds> autosuspend_delay;
  bool has_failed = false;  // to suspend or resume, after which the kernel does not try again
};

class RuntimePower {
 public:
  // `usual_delay` stands in where the kernel does not state one.
  RuntimePower(const Path& device, Seconds usual_delay);

  PowerState read();

 private:
  HeldFile status_;
  HeldFile control_;
  HeldFile delay_ms_;
  Seconds usual_delay_;
};

}  // namespace gputally
