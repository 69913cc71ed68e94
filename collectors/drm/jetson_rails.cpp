#include "collectors/drm/jetson_rails.h"

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::drm {
namespace {

// As "vdd_gpu" and "pom_5v_gpu", against "vdd_gpu_soc" and "vdd_cpu_gpu_cv".
bool feeds_gpu_alone(std::string_view rail) {
  return rail.ends_with("gpu") && !contains(rail, "cpu") && !contains(rail, "soc");
}

}  // namespace

JetsonRails::JetsonRails(const Roots& roots) {
  const Path bus = roots.sysfs / "bus/i2c/devices";
  for (const auto& address : list_names(bus)) {
    const Path monitor = bus / address;
    if (!read_text(monitor / "name").starts_with("ina3221")) continue;
    for (const auto& name : list_names(monitor / "hwmon")) {
      const Path folder = monitor / "hwmon" / name;
      for (const auto n : list_numbered(folder, "in", "_label")) {
        add(folder, fmt::format("in{}_label", n), fmt::format("in{}_input", n),
            fmt::format("curr{}_input", n));
      }
    }
    for (const auto device : list_numbered(monitor, "iio:device")) {  // up to JetPack 4
      const Path folder = monitor / fmt::format("iio:device{}", device);
      for (const auto n : list_numbered(folder, "rail_name_")) {
        add(folder, fmt::format("rail_name_{}", n), fmt::format("in_voltage{}_input", n),
            fmt::format("in_current{}_input", n));
      }
    }
  }
}

void JetsonRails::add(const Path& folder, const std::string& label, std::string volts,
                      std::string amperes) {
  auto name = to_lower(read_text(folder / label));
  if (!contains(name, "gpu")) return;
  rails_.push_back({std::move(name),
                    {folder, std::move(volts), Quantity::power},
                    {folder, std::move(amperes), Quantity::power}});
}

void JetsonRails::read(Pass& pass) {
  for (auto& [name, millivolts, milliamperes] : rails_) {
    const auto volts = millivolts.divided(pass, 1e3);
    const auto amperes = milliamperes.divided(pass, 1e3);
    if (!volts || !amperes) continue;
    if (feeds_gpu_alone(name)) {
      pass.out.gauge("gpu_power_watts", {}, *volts * *amperes);
    } else {
      report_rail(pass.out, name, *volts * *amperes);
    }
  }
}

}  // namespace gputally::drm
