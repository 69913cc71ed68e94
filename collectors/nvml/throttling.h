// The time for which a GPU's clocks were held down, by reason. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

class Throttling {
 public:
  Throttling(std::string_view driver_version, Instant now);

  void sample(Calls& calls, bool is_full);

 private:
  struct SlowdownFields {
    FieldId software_heat, hardware_heat, brake;
  };
  using Bits = std::optional<std::uint64_t>;

  static std::optional<SlowdownFields> slowdown_fields_of(std::string_view driver_version);
  void read_counters(Calls& calls, Bits bits);
  void report_power_cap(Calls& calls, const Calls::Field& field, Bits bits);
  void report_heat(Calls& calls, std::span<const Calls::Field> fields, Bits bits);

  std::optional<SlowdownFields> slowdown_fields_;
  std::uint64_t epoch_;                // of the totals below, which start anew with each connection
  std::optional<Instant> counted_at_;  // empty where the driver lacks one of the counters
  std::optional<Instant> capped_at_;
  std::optional<std::uint64_t> claimed_cap_ns_;
  std::uint64_t believed_cap_ns_ = 0;
  double hardware_heat_seconds_ = 0;
};

}  // namespace gputally::nvml
