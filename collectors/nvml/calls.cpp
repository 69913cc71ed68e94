#include "collectors/nvml/calls.h"

#include <bit>

namespace gputally::nvml {

bool is_unsupported(Status status) {
  return status == Status::not_supported || status == Status::function_not_found ||
         status == Status::argument_version_mismatch || status == Status::deprecated ||
         status == Status::invalid_argument;  // an old driver's answer to a new field or link
}

std::optional<std::uint64_t> whole_number(ValueType type, std::uint64_t bits) {
  const auto unless_negative = [](auto value) {
    return value >= 0 ? std::optional(static_cast<std::uint64_t>(value)) : std::nullopt;
  };
  switch (type) {
    case ValueType::f64: {
      const auto value = std::bit_cast<double>(bits);
      return value < 0x1p63 ? unless_negative(value) : std::nullopt;
    }
    case ValueType::u16: return static_cast<std::uint16_t>(bits);
    case ValueType::u32: return static_cast<std::uint32_t>(bits);
    case ValueType::ulong: return static_cast<unsigned long>(bits);
    case ValueType::u64: return bits;
    case ValueType::i32: return unless_negative(static_cast<std::int32_t>(bits));
    case ValueType::i64: return unless_negative(static_cast<std::int64_t>(bits));
  }
  return std::nullopt;
}

bool Calls::accept(Subject what, Status status) {
  switch (status) {
    case Status::success: ++answers_; return true;
    case Status::not_found:
    case Status::no_data:
    case Status::timeout:
    case Status::corrupted_inforom:  // which gpu_inforom_corrupt reports
    case Status::insufficient_size: return false;
    case Status::gpu_is_lost:
    case Status::reset_required:
    case Status::insufficient_power:
    case Status::irq_issue:
    case Status::uninitialized:
    case Status::driver_not_loaded:
    case Status::version_mismatch:
      if (!out.lost) out.lost = describe(status);
      return false;
    case Status::no_permission:
    case Status::operating_system:
      if (!what.is_for_root)
        out.missing({what.quantity, std::string(what.name), Cause::denied, describe(status)});
      return false;
    default: break;
  }
  if (is_unsupported(status)) return false;
  ++failures_;
  out.missing({what.quantity, std::string(what.name), Cause::failed, describe(status)});
  return false;
}

void Calls::judge_silence() {
  if (!out.lost && answers_ == 0 && failures_ > 1)
    out.lost = "every call fails: " + out.absences.back().detail;
}

// NVML marks with all ones; DCGM's markers, just under the signed maximum, have been seen too.
std::optional<std::uint64_t> Calls::checked(std::optional<std::uint64_t> value) {
  if (!value || (*value != 0xFFFFFFFF && *value >> 4U != 0x7FFFFFF && *value < 0x7FFFFFFFFFFFFFF0))
    return value;
  ++out.sentinels;
  return std::nullopt;
}

std::string Calls::text(Subject what, const Get<char*, unsigned>& function, Handle of) {
  constexpr unsigned longest = 96;
  std::array<char, longest + 1> buffer{};
  return run(what, function, of, buffer.data(), longest) ? buffer.data() : "";
}

void Calls::fill(Subject what, std::span<Field> fields) {
  std::vector<FieldValue> values;
  for (const auto& field : fields)
    values.push_back({.id = field.id, .scope = field.scope, .status = Status::not_supported});
  const int answers_before = answers_;
  const bool called = run(what, api.fields, device, static_cast<int>(values.size()), values.data());
  answers_ = answers_before;  // the call succeeds even when every field fails
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (called) status_ = values[i].status;
    fields[i].is_unsupported = was_unsupported();
    if (called && accept(what, status_))
      fields[i].value = checked(whole_number(values[i].type, values[i].value));
  }
}

std::optional<std::uint64_t> Calls::field(Subject what, FieldId id, unsigned scope) {
  Field one{id, scope};
  fill(what, {&one, 1});
  return one.value;
}

}  // namespace gputally::nvml
