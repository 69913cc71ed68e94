// Energy and power of one probe's device. Whichever the device lacks comes from the other.
#pragma once

#include "engine/statement.h"
#include "engine/windows.h"

namespace gputally {

class Energy {
 public:
  // `resolution` is the shortest time over which a counter gives a steady rate.
  explicit Energy(Seconds resolution) : resolution_(resolution) {}

  struct Result {
    std::optional<double> joules_rise;
    std::optional<double> watts;
  };

  Result advance(const Step& step, const Evidence& evidence);
  // Empty until the device has given a figure.
  std::optional<Method> method() const { return method_; }

 private:
  std::optional<double> watts_from_counter(const Step& step, const Evidence& evidence);

  Seconds resolution_;
  std::optional<Method> method_;
  Integrator samples_;
  Trail joules_;
  Seconds still_for_{};
};

}  // namespace gputally
