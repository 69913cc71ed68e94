#include "collectors/nvml/host_links.h"

#include <algorithm>

namespace gputally::nvml {
namespace {

void report_figure(Calls& calls, Metric metric, const Get<unsigned*>& function) {
  calls.out.gauge(metric, {}, divided(calls.get(subject::pcie_link, function), 1));
}

}  // namespace

void inspect_pcie_link(Calls& calls) {
  report_figure(calls, "gpu_pcie_link_generation", calls.api.link_generation);
  report_figure(calls, "gpu_pcie_link_width", calls.api.link_width);
  calls.out.count("gpu_pcie_replays_total", {},
                  calls.get(subject::pcie_link, calls.api.pcie_replays));
}

void inspect_pcie_limits(Calls& calls) {
  report_figure(calls, "gpu_pcie_link_max_generation", calls.api.max_link_generation);
  report_figure(calls, "gpu_pcie_link_max_width", calls.api.max_link_width);
}

void inspect_pcie_errors(Calls& calls) {
  std::array<Calls::Field, 5> fields{{{FieldId::pcie_correctable},
                                      {FieldId::pcie_nonfatal},
                                      {FieldId::pcie_fatal},
                                      {FieldId::pcie_recoveries},
                                      {FieldId::pcie_replay_rollovers}}};
  calls.fill("PCIe errors", fields);
  const auto& [correctable, nonfatal, fatal, recoveries, rollovers] = fields;
  calls.out.count("gpu_pcie_errors_total", {"correctable"}, correctable.value);
  calls.out.count("gpu_pcie_errors_total", {"nonfatal"}, nonfatal.value);
  calls.out.count("gpu_pcie_errors_total", {"fatal"}, fatal.value);
  calls.out.count("gpu_pcie_recoveries_total", {}, recoveries.value);
  calls.out.count("gpu_pcie_replay_rollovers_total", {}, rollovers.value);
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

unsigned count_c2c_links(Calls& calls) {
  return static_cast<unsigned>(
      std::min<std::uint64_t>(calls.field("C2C", FieldId::c2c_count).value_or(0), 64));
}

void inspect_c2c_links(Calls& calls) {
  Reading& out = calls.out;
  for (unsigned number = 0, count = count_c2c_links(calls); number < count; ++number) {
    std::array<Calls::Field, 5> fields{{{FieldId::c2c_state, number},
                                        {FieldId::c2c_megabytes_per_second, number},
                                        {FieldId::c2c_crc_errors, number},
                                        {FieldId::c2c_replays, number},
                                        {FieldId::c2c_repeated_replays, number}}};
    calls.fill("C2C", fields);
    const auto& [state, speed, crc, replays, repeated_replays] = fields;
    const auto link = std::to_string(number);
    out.gauge("gpu_c2c_link_up", {link}, divided(state.value, 1));
    out.gauge("gpu_c2c_link_speed_bytes_per_second", {link}, bytes_of_megabytes(speed.value));
    out.count("gpu_c2c_link_errors_total", {link, "crc"}, crc.value);
    out.count("gpu_c2c_link_errors_total", {link, "replay"}, replays.value);
    out.count("gpu_c2c_link_errors_total", {link, "repeated_replay"}, repeated_replays.value);
  }
}

}  // namespace gputally::nvml
