// The supply rails of a Jetson module that feed its GPU, from the INA3221 monitors on its I2C bus.
// One thread at a time.
#pragma once

#include <vector>

#include "collectors/drm/sensor.h"

namespace gputally::drm {

class JetsonRails {
 public:
  explicit JetsonRails(const Roots& roots);

  // A rail that feeds the GPU alone gives its power. One that it shares is only a rail.
  void read(Pass& pass);

 private:
  struct Rail {
    std::string name;
    Sensor millivolts;
    Sensor milliamperes;
  };

  void add(const Path& folder, const std::string& label, std::string volts, std::string amperes);

  std::vector<Rail> rails_;
};

}  // namespace gputally::drm
