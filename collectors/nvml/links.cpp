#include "collectors/nvml/links.h"

#include <algorithm>

namespace gputally::nvml {

std::vector<NvLink> list_nvlinks(Calls& calls) {
  const auto count = std::clamp<std::uint64_t>(
      calls.field("NVLink", FieldId::link_count).value_or(0), usual_links, 128);
  std::vector<NvLink> links;
  for (unsigned number = 0; number < count; ++number) {
    if (const auto state = calls.get("NVLink", calls.api.nvlink_state, number))
      links.push_back({number, *state != 0});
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

void inspect_nvlink_errors(Calls& calls, const std::vector<NvLink>& links) {
  for (const auto& link : links) {
    const auto count = [&](LinkError kind) {
      return calls.get<std::uint64_t>("NVLink", calls.api.nvlink_errors, link.number, kind);
    };
    const auto report = [&](std::string_view kind, std::optional<std::uint64_t> errors) {
      calls.out.count("gpu_link_errors_total", {std::to_string(link.number), kind}, errors);
    };
    report("replay", count(LinkError::replay));
    if (calls.was_unsupported()) {  // NVLink 5
      report("receive", calls.field("NVLink", FieldId::link5_receive_errors, link.number));
      report("recovery", calls.field("NVLink", FieldId::link5_recoveries, link.number));
      continue;
    }
    report("recovery", count(LinkError::recovery));
    const auto flit = count(LinkError::crc_flit);
    const auto data = count(LinkError::crc_data);
    if (flit && (data || calls.was_unsupported())) report("crc", *flit + data.value_or(0));
  }
}

void inspect_pcie_link(Calls& calls) {
  const auto report = [&](Metric metric, const Get<unsigned*>& function) {
    calls.out.gauge(metric, {}, divided(calls.get(subject::pcie_link, function), 1));
  };
  report("gpu_pcie_link_generation", calls.api.link_generation);
  report("gpu_pcie_link_max_generation", calls.api.max_link_generation);
  report("gpu_pcie_link_width", calls.api.link_width);
  report("gpu_pcie_link_max_width", calls.api.max_link_width);
  calls.out.count("gpu_pcie_replays_total", {},
                  calls.get(subject::pcie_link, calls.api.pcie_replays));
}

// The byte-counter fields are no use: they wrap within a second at full speed.
void sample_pcie_traffic(Calls& calls) {
  const auto bytes_per_second = [&](PcieDirection direction) {
    return divided(calls.get("PCIe traffic", calls.api.pcie_throughput, direction), 1.0 / 1024);
  };
  calls.out.level("gpu_pcie_transmitted_bytes_total", {},
                  bytes_per_second(PcieDirection::transmit));
  calls.out.level("gpu_pcie_received_bytes_total", {}, bytes_per_second(PcieDirection::receive));
}

}  // namespace gputally::nvml
