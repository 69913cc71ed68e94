// A card's hwmon folder. Channels are matched by label, since their numbers vary.
// https://docs.kernel.org/hwmon/sysfs-interface.html   One thread at a time.
#pragma once

#include <vector>

#include "collectors/drm/sensor.h"

namespace gputally::drm {

class Hwmon {
 public:
  // `full_duty` is the pwm value for 100 % where no pwmN_max states it; empty to ignore pwm files.
  Hwmon(const Path& device, std::optional<double> full_duty);

  bool exists() const { return !folder_.empty(); }
  Sensor file(std::string name, Quantity quantity) const;
  // As ("energy", "pkg", "_input"). With no labels, channel `usual_number`.
  Sensor channel(std::string_view kind, std::string_view label, unsigned usual_number,
                 std::string_view suffix, Quantity quantity) const;

  // Temperatures and their limits, fans and voltages.
  void inspect(Pass& pass);
  // Both are valid after `inspect`.
  bool has_temperature(std::string_view sensor) const;
  bool has_fan_speed() const;

  std::optional<double> temperature_limit(Pass& pass, std::string_view sensor);

 private:
  struct Temperature {
    std::string name;
    Sensor input;
    Constant critical;
    Constant emergency;
  };
  struct Named {
    std::string name;
    Sensor input;
  };
  struct Duty {
    std::string fan;
    Sensor input;
    double full;
  };

  std::string label(std::string_view kind, unsigned number) const;
  void find_temperatures();

  Path folder_;
  std::vector<Temperature> temperatures_;
  std::vector<Named> fans_;
  std::vector<Duty> duties_;
  std::vector<Named> voltages_;
};

// Drivers give power as power1_average, power1_input or both.
class PowerSensor {
 public:
  explicit PowerSensor(const Hwmon& hwmon)
      : average_(hwmon.file("power1_average", Quantity::power)),
        input_(hwmon.file("power1_input", Quantity::power)) {}

  std::optional<double> watts(Pass& pass);
  bool is_unsupported() const { return average_.is_unsupported() && input_.is_unsupported(); }

 private:
  Sensor average_;
  Sensor input_;
};

// The first of these limits that is set; 0 means off.
std::optional<double> power_limit_watts(Pass& pass, std::vector<Sensor>& limits);

}  // namespace gputally::drm
