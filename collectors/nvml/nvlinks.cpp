#include "collectors/nvml/nvlinks.h"

#include <algorithm>
#include <cmath>

namespace gputally::nvml {
namespace {

constexpr auto link5_errors = std::to_array<std::pair<FieldId, std::string_view>>({
    {FieldId::link5_receive_errors, "receive"},
    {FieldId::link5_recoveries, "recovery"},
    {FieldId::link5_failed_recoveries, "failed_recovery"},
    {FieldId::link5_integrity_errors, "integrity"},
    {FieldId::link5_discards, "discard"},
    {FieldId::link5_malformed, "malformed"},
    {FieldId::link5_overruns, "overrun"},
    {FieldId::link5_remote_errors, "remote"},
    {FieldId::link5_effective_errors, "effective"},
    {FieldId::link5_symbol_errors, "symbol"},
});

// A mantissa in bits 8 to 11, and below it a negative power of ten, which is 255 for no errors.
std::optional<double> error_rate(std::optional<std::uint64_t> packed) {
  if (!packed) return std::nullopt;
  const auto exponent = static_cast<double>(*packed & 0xFFU);
  return exponent == 255 ? 0 : static_cast<double>(*packed >> 8U & 0xFU) / std::pow(10, exponent);
}

void inspect_link5_errors(Calls& calls, unsigned number) {
  const auto link = std::to_string(number);
  std::vector<Calls::Field> fields{{FieldId::link5_effective_error_rate, number},
                                   {FieldId::link5_symbol_error_rate, number}};
  for (const auto& [id, kind] : link5_errors) fields.push_back({id, number});
  calls.fill("NVLink", fields);
  auto field = fields.begin();
  for (const auto* kind : {"effective", "symbol"})
    calls.out.gauge("gpu_link_bit_error_ratio", {link, kind}, error_rate(field++->value));
  for (const auto& [id, kind] : link5_errors)
    calls.out.count("gpu_link_errors_total", {link, kind}, field++->value);
}

void inspect_errors(Calls& calls, unsigned number) {
  const auto count = [&](LinkError kind) {
    return calls.get<std::uint64_t>("NVLink", calls.api.nvlink_errors, number, kind);
  };
  const auto report = [&](std::string_view kind, std::optional<std::uint64_t> errors) {
    calls.out.count("gpu_link_errors_total", {std::to_string(number), kind}, errors);
  };
  report("replay", count(LinkError::replay));
  if (calls.was_unsupported()) return inspect_link5_errors(calls, number);
  report("recovery", count(LinkError::recovery));
  const auto flit = count(LinkError::crc_flit);
  const auto data = count(LinkError::crc_data);
  if (flit && (data || calls.was_unsupported())) report("crc", *flit + data.value_or(0));
}

}  // namespace

std::vector<NvLink> list_nvlinks(Calls& calls) {
  const auto stated = calls.field("NVLink", FieldId::link_count).value_or(0);
  // A GPU whose links are all down can say that it has none.
  const auto count = std::clamp<std::uint64_t>(stated, usual_links, 128);
  std::vector<NvLink> links;
  for (unsigned number = 0; number < count; ++number) {
    auto state = calls.get("NVLink", calls.api.nvlink_state, number);
    // Only the field tells a link that sleeps, to save power, from one that is down.
    if (state == 0U) state = calls.field("NVLink", FieldId::link_state, number).value_or(0);
    if (state) links.push_back({number, *state != 0});
  }
  return links;
}

void inspect_nvlink_traffic(Calls& calls, const std::vector<NvLink>& links) {
  if (links.empty()) return;
  const auto report = [&](FieldId sent, FieldId received, double per_byte) {
    std::vector<Calls::Field> fields;
    for (const auto& link : links)
      fields.insert(fields.end(), {{sent, link.number}, {received, link.number}});
    calls.fill("NVLink", fields);
    bool is_supported = false;
    for (const auto& field : fields) {
      constexpr Metric transmitted_total = "gpu_link_transmitted_bytes_total";
      constexpr Metric received_total = "gpu_link_received_bytes_total";
      calls.out.counter(field.id == sent ? transmitted_total : received_total,
                        {std::to_string(field.scope)}, field.value,
                        {.per_unit = per_byte, .epoch = static_cast<unsigned>(sent)});
      is_supported = is_supported || !field.is_unsupported;
    }
    return is_supported;
  };
  if (report(FieldId::link_transmitted_kib, FieldId::link_received_kib, 1.0 / 1024)) return;
  report(FieldId::link5_transmitted_bytes, FieldId::link5_received_bytes, 1);
}

void inspect_nvlink_health(Calls& calls, const std::vector<NvLink>& links) {
  for (const auto& [number, is_up] : links) {
    inspect_errors(calls, number);
    if (!is_up) continue;
    calls.out.gauge(
        "gpu_link_speed_bytes_per_second", {std::to_string(number)},
        bytes_of_megabytes(calls.field("NVLink", FieldId::link_megabytes_per_second, number)));
  }
}

}  // namespace gputally::nvml
