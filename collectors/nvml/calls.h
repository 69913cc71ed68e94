// The NVML calls of one reading: turns statuses into values, reasons and, in the end, a verdict on
// whether the GPU is lost. One thread at a time.
#pragma once

#include <span>
#include <vector>

#include "collectors/nvml/library.h"
#include "collectors/nvml/subjects.h"

namespace gputally::nvml {

bool is_unsupported(Status status);

// A value of NVML's union; empty when it is negative or of an unknown type.
std::optional<std::uint64_t> whole_number(ValueType type, std::uint64_t bits);

class Calls {
 public:
  Calls(const Api& functions, Handle handle, Reading& reading)
      : api(functions), device(handle), out(reading) {}

  // Calls `function(arguments...)`. Once the GPU is lost, nothing more is called.
  template <class Function, class... Arguments>
  bool run(Subject what, const Function& function, Arguments... arguments) {
    status_ = out.lost ? Status::gpu_is_lost : function(arguments...);
    return accept(what, status_);
  }

  // Calls `function(device, arguments..., &value)`.
  template <class Value = unsigned, class Function, class... Arguments>
  std::optional<std::uint64_t> get(Subject what, const Function& function, Arguments... arguments) {
    Value value{};
    return run(what, function, device, arguments..., &value) ? checked(value) : std::nullopt;
  }

  std::string text(Subject what, const Get<char*, unsigned>& function, Handle of);

  struct Field {
    FieldId id;
    unsigned scope = 0;
    std::optional<std::uint64_t> value;
    bool is_unsupported = false;
  };
  void fill(Subject what, std::span<Field> fields);
  std::optional<std::uint64_t> field(Subject what, FieldId id, unsigned scope = 0);

  // Empty, and counted, for a marker that means "no value".
  std::optional<std::uint64_t> checked(std::optional<std::uint64_t> value);

  Status status() const { return status_; }
  bool was_unsupported() const { return is_unsupported(status_); }
  // A container that loses its device gets "unknown error" from every call.
  void judge_silence();

  const Api& api;
  Handle device;
  Reading& out;

 private:
  bool accept(Subject what, Status status);

  Status status_ = Status::success;
  int answers_ = 0;
  int failures_ = 0;
};

inline std::optional<double> divided(std::optional<std::uint64_t> value, double per_unit) {
  if (!value) return std::nullopt;
  return static_cast<double>(*value) / per_unit;
}

inline std::optional<double> bytes_of_megabytes(std::optional<std::uint64_t> megabytes) {
  if (!megabytes) return std::nullopt;
  return static_cast<double>(*megabytes) * 1e6;
}

}  // namespace gputally::nvml
