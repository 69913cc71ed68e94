#include "collectors/drm/hwmon.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::drm {
namespace {

// i915 adds a folder per GT, named i915_gtN, beside the card's.
Path find_folder(const Path& device) {
  for (const auto number : list_numbered(device / "hwmon", "hwmon")) {
    Path folder = device / "hwmon" / fmt::format("hwmon{}", number);
    if (!contains(read_text(folder / "name"), "_gt")) return folder;
  }
  return {};
}

std::string common_name(std::string label) {
  if (label == "edge" || label == "pkg" || label == "vddgfx" || label == "gpu core") return "core";
  if (label.starts_with("asic") || label.starts_with("vcore")) return "core";  // Tenstorrent
  if (label == "junction") return "hotspot";
  if (label == "mem" || label == "vram") return "memory";
  if (label == "vddnb") return "soc";
  return label;
}

}  // namespace

Hwmon::Hwmon(const Path& device, std::optional<double> full_duty) : folder_(find_folder(device)) {
  if (!exists()) return;
  find_temperatures();
  for (const auto number : list_numbered(folder_, "fan", "_input")) {
    fans_.push_back(
        {std::to_string(number), file(fmt::format("fan{}_input", number), Quantity::fans)});
  }
  for (const auto number : full_duty ? list_numbered(folder_, "pwm") : std::vector<unsigned>{}) {
    const auto stated =
        parse_integer<unsigned>(read_text(folder_ / fmt::format("pwm{}_max", number)));
    // nouveau's pwm1_max is a user's setting, not the scale.
    const double full = *full_duty == 255 && stated > 0U ? *stated : *full_duty;
    duties_.push_back(
        {std::to_string(number), file(fmt::format("pwm{}", number), Quantity::fans), full});
  }
  for (const auto number : list_numbered(folder_, "in", "_input")) {
    const auto name = common_name(label("in", number));
    voltages_.push_back({name.empty() ? fmt::format("in{}", number) : name,
                         file(fmt::format("in{}_input", number), Quantity::other)});
  }
}

void Hwmon::find_temperatures() {
  for (const auto number : list_numbered(folder_, "temp", "_input")) {
    const auto stem = fmt::format("temp{}", number);
    auto name = common_name(label("temp", number));
    if (name.empty()) name = number == 1 ? "core" : stem;
    const auto same = [&](const Temperature& other) { return other.name == name; };
    if (std::any_of(temperatures_.begin(), temperatures_.end(), same)) name = stem;
    const auto limit = [&](const char* suffix) {
      if (!is_present(folder_ / (stem + suffix))) return Constant{};
      return Constant(file(stem + suffix, Quantity::other), 1e3, possible::celsius_limit);
    };
    temperatures_.push_back(
        {name, file(stem + "_input", Quantity::temperature), limit("_crit"), limit("_emergency")});
  }
}

std::string Hwmon::label(std::string_view kind, unsigned number) const {
  return to_lower(read_text(folder_ / fmt::format("{}{}_label", kind, number)));
}

Sensor Hwmon::file(std::string name, Quantity quantity) const {
  return {folder_, std::move(name), quantity};
}

Sensor Hwmon::channel(std::string_view kind, std::string_view wanted_label, unsigned usual_number,
                      std::string_view suffix, Quantity quantity) const {
  if (!exists()) return {};
  for (const auto number : list_numbered(folder_, kind, "_label")) {
    if (label(kind, number) == wanted_label)
      return file(fmt::format("{}{}{}", kind, number, suffix), quantity);
  }
  if (!label(kind, usual_number).empty()) return {};
  return file(fmt::format("{}{}{}", kind, usual_number, suffix), quantity);
}

void Hwmon::inspect(Pass& pass) {
  Reading& out = pass.out;
  for (auto& [name, input, critical, emergency] : temperatures_) {
    out.gauge("gpu_temperature_celsius", {name}, input.divided(pass, 1e3));
    out.gauge("gpu_temperature_limit_celsius", {name}, critical.value(pass));
    out.gauge("gpu_temperature_shutdown_celsius", {name}, emergency.value(pass));
  }
  for (auto& [fan, input] : fans_) out.gauge("gpu_fan_speed_rpm", {fan}, input.divided(pass, 1));
  for (auto& [fan, input, full] : duties_) {
    out.gauge("gpu_fan_speed_ratio", {fan}, input.divided(pass, full));
  }
  for (auto& [rail, input] : voltages_) {
    out.gauge("gpu_voltage_volts", {rail}, input.divided(pass, 1e3));
  }
}

bool Hwmon::has_temperature(std::string_view sensor) const {
  return std::any_of(temperatures_.begin(), temperatures_.end(), [&](const auto& temperature) {
    return temperature.name == sensor && !temperature.input.is_unsupported();
  });
}

bool Hwmon::has_fan_speed() const { return !fans_.empty() && !fans_[0].input.is_unsupported(); }

std::optional<double> Hwmon::temperature_limit(Pass& pass, std::string_view sensor) {
  for (auto& temperature : temperatures_) {
    if (temperature.name == sensor) return temperature.critical.value(pass);
  }
  return std::nullopt;
}

std::optional<double> PowerSensor::watts(Pass& pass) {
  const auto average = average_.divided(pass, 1e6);
  return average ? average : input_.divided(pass, 1e6);
}

std::optional<double> power_limit_watts(Pass& pass, std::vector<Sensor>& limits) {
  for (auto& limit : limits) {
    const auto watts = limit.divided(pass, 1e6);
    if (!limit.is_unsupported() && watts != 0) return watts;
  }
  return std::nullopt;
}

}  // namespace gputally::drm
