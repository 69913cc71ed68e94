// One sysfs attribute. A read gives a value, or nothing and the reason. One thread at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/held_file.h"
#include "model/reading.h"

namespace gputally::drm {

// One reading in the making, and how the driver has answered so far.
struct Pass {
  Reading& out;
  int answers = 0;
  int refusals = 0;  // errors that only the driver gives
};

// The power of something that is not the device alone, or is a part of another's, and its energy.
void report_rail(Reading& out, std::string_view rail, std::optional<double> watts);

class Sensor {
 public:
  Sensor() = default;  // one that the device does not have
  Sensor(const Path& folder, std::string name, Quantity quantity);

  std::optional<std::string> bytes(Pass& pass);
  std::optional<std::uint64_t> count(Pass& pass);
  // An integer in the file's unit, as a value in the base unit.
  std::optional<double> divided(Pass& pass, double per_unit);
  std::optional<double> multiplied(Pass& pass, double unit);

  // Passes on a parser's result, with a reason when it is empty.
  template <class Value>
  std::optional<Value> checked(Pass& pass, std::optional<Value> parsed) const {
    if (!parsed) pass.out.missing({quantity_, name_, Cause::garbled, "unexpected contents"});
    return parsed;
  }

  // As of the last read. Only then may another file stand in, so that no series changes its
  // meaning from one read to the next.
  bool is_unsupported() const { return unsupported_; }

 private:
  HeldFile file_;
  std::string name_;
  Quantity quantity_ = Quantity::other;
  bool unsupported_ = true;
  int misses_ = 0;
  Instant absent_until_;
};

// A property of the hardware, which is read only until it has given a possible value.
class Constant {
 public:
  Constant() = default;
  Constant(Sensor sensor, double per_unit, Range possible)
      : sensor_(std::move(sensor)), per_unit_(per_unit), possible_(possible) {}

  std::optional<double> value(Pass& pass);

 private:
  Sensor sensor_;
  double per_unit_ = 1;
  Range possible_;
  std::optional<double> value_;
};

}  // namespace gputally::drm
