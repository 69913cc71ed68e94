// GPU temperatures from the HID event system, for Macs whose SMC lists none.
// One thread at a time.
#pragma once

#include "collectors/ioreport/core_foundation.h"

namespace gputally::ioreport {

class HidSensors {
 public:
  // Throws std::runtime_error where the functions are missing.
  explicit HidSensors(const System& system);

  std::vector<double> gpu_celsius() const;

 private:
  const CoreFoundation& cf_;
  HidSystem hid_;
  Owned client_;
};

}  // namespace gputally::ioreport
