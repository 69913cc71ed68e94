// What differs between kernel drivers. One thread at a time.
#pragma once

#include <memory>

#include "collectors/drm/card.h"
#include "collectors/drm/sensor.h"

namespace gputally::drm {

// Constructors may list folders and read labels, but nothing that wakes the GPU.
class Driver {
 public:
  virtual ~Driver() = default;

  // Whether `sample` and `inspect` keep the device from suspending.
  virtual bool keeps_awake() const { return true; }
  // On every read, also of a sleeping GPU.
  virtual void peek(Pass& /*pass*/) {}
  // Only load and power. Returns false, having reported nothing, if it takes a whole sample.
  virtual bool glance(Pass& /*pass*/) { return false; }
  // On ticks and scrapes of an awake GPU.
  virtual void sample(Pass& pass) = 0;
  // On scrapes of an awake GPU, after `sample`.
  virtual void inspect(Pass& pass) = 0;
  virtual void release() {}
};

std::unique_ptr<Driver> make_amdgpu(const Card& card);
std::unique_ptr<Driver> make_intel(const Card& card);
std::unique_ptr<Driver> make_devfreq(const Card& card);
std::unique_ptr<Driver> make_tenstorrent(const Card& card);
// For radeon, nouveau and PCI drivers that we do not know: hwmon and PCIe.
std::unique_ptr<Driver> make_plain(const Card& card);

}  // namespace gputally::drm
