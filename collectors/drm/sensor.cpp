#include "collectors/drm/sensor.h"

#include "host/text.h"

namespace gputally::drm {
namespace {

bool is_refusal(std::error_code error) {
  switch (static_cast<std::errc>(error.value())) {
    case std::errc::io_error:
    case std::errc::no_such_device:
    case std::errc::no_such_device_or_address:
    case std::errc::device_or_resource_busy:
    case std::errc::operation_not_permitted:  // amdgpu, during a reset
    case std::errc::stream_timeout:
    case std::errc::timed_out: return true;
    default: return false;
  }
}

}  // namespace

void report_rail(Reading& out, std::string_view rail, std::optional<double> watts) {
  out.gauge("gpu_rail_power_watts", {rail}, watts);
  out.level("gpu_rail_energy_joules_total", {rail}, watts);
}

Sensor::Sensor(const Path& folder, std::string name, Quantity quantity) : quantity_(quantity) {
  if (folder.empty()) return;
  file_ = HeldFile(folder / name);
  name_ = std::move(name);
}

std::optional<std::string> Sensor::bytes(Pass& pass) {
  if (name_.empty() || pass.out.time < absent_until_) return std::nullopt;
  auto [contents, error] = file_.read();
  // Looking for a file that this card lacks costs more than reading one.
  constexpr int misses_before_pause = 10;
  misses_ = error == std::errc::no_such_file_or_directory
                ? std::min(misses_ + 1, misses_before_pause)
                : 0;
  if (misses_ == misses_before_pause) absent_until_ = after(pass.out.time, Seconds{3});
  unsupported_ = error && cause_of(error) == Cause::unsupported;
  if (!error) {
    ++pass.answers;
    return std::move(contents);
  }
  if (is_refusal(error)) ++pass.refusals;
  if (!unsupported_) pass.out.missing({quantity_, name_, cause_of(error), error.message()});
  return std::nullopt;
}

std::optional<std::uint64_t> Sensor::count(Pass& pass) {
  const auto text = bytes(pass);
  return text ? checked(pass, parse_integer<std::uint64_t>(*text)) : std::nullopt;
}

std::optional<double> Sensor::divided(Pass& pass, double per_unit) {
  const auto text = bytes(pass);
  const auto number = text ? checked(pass, parse_integer<std::int64_t>(*text)) : std::nullopt;
  if (!number) return std::nullopt;
  return static_cast<double>(*number) / per_unit;
}

std::optional<double> Sensor::multiplied(Pass& pass, double unit) {
  const auto number = divided(pass, 1);
  if (!number) return std::nullopt;
  return *number * unit;
}

std::optional<double> Constant::value(Pass& pass) {
  if (value_) return value_;
  const auto read = sensor_.divided(pass, per_unit_);
  if (read && possible_.holds(*read)) {
    value_ = read;
    sensor_ = {};
  }
  return read;
}

}  // namespace gputally::drm
