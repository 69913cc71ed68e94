#include "collectors/demo/nvidia.h"

#include <cmath>

#include <fmt/format.h>

#include "collectors/demo/machine.h"
#include "model/vocabulary.h"

namespace gputally::demo {
namespace {

void read_board(double started, Reading& out) {
  out.gauge("gpu_board_info", {"demo-serial", "demo-part", "1.0", "1.0", "1.0", "1", "0", "0"}, 1);
  out.gauge("gpu_rack_info", {"demo-chassis", "1", "0", "1"}, 1);
  out.gauge("gpu_power_max_limit_watts", {}, 700);
  out.gauge("gpu_power_default_limit_watts", {}, 700);
  out.gauge("gpu_rail_power_limit_watts", {"module"}, 900);
  out.gauge("gpu_license_held", {"demo"}, 1);
  out.gauge("gpu_license_expiry_timestamp_seconds", {"demo"}, started + 365 * 86400);
}

void read_repairs(Reading& out) {
  out.gauge("gpu_memory_ecc_enabled", {"now"}, 1);
  out.gauge("gpu_memory_banks", {"all"}, 2559);
  out.gauge("gpu_memory_banks", {"most"}, 1);
  out.gauge("gpu_memory_sram_threshold_exceeded", {}, 0);
  out.gauge("gpu_memory_unrepairable", {}, 0);
  out.gauge("gpu_memory_page_retirement_failed", {}, 0);
  out.gauge("gpu_repair_pending", {"memory_channel"}, 0);
  out.gauge("gpu_inforom_corrupt", {}, 0);
}

void read_links(double load, Reading& out) {
  out.count("gpu_pcie_replay_rollovers_total", {}, 0);
  out.count("gpu_pcie_recoveries_total", {}, 2);
  out.gauge("gpu_link_speed_bytes_per_second", {"0"}, 25e9);
  out.gauge("gpu_link_bit_error_ratio", {"0", "effective"}, 1e-15);
  out.gauge("gpu_fabric_up", {}, 1);
  out.gauge("gpu_fabric_info", {"demo-cluster", "1"}, 1);
  out.gauge("gpu_fabric_problem_info", {"degraded_bandwidth"}, 1);
  out.gauge("gpu_c2c_link_up", {"0"}, 1);
  out.gauge("gpu_c2c_link_speed_bytes_per_second", {"0"}, 45e9);
  out.count("gpu_c2c_link_errors_total", {"0", "crc"}, 0);
  out.level("gpu_c2c_received_bytes_total", {}, load * 2e10);
  out.level("gpu_c2c_transmitted_bytes_total", {}, load * 5e9);
}

void read_slice(std::string_view slice, double load, Reading& out) {
  out.slice_names.value().push_back({std::string(slice), fmt::format("demo-slice-{}", slice)});
  out.gauge("gpu_partition_info", {slice, "2g.20gb", fmt::format("demo-slice-{}", slice)}, 1);
  out.gauge("gpu_partition_memory_size_bytes", {slice}, 20 * gib);
  out.gauge("gpu_partition_memory_used_bytes", {slice}, std::round(18 * load) * gib);
  out.level("gpu_partition_busy_seconds_total", {slice}, load);
  out.level("gpu_partition_sm_active_seconds_total", {slice}, load * 0.9);
  out.level("gpu_partition_sm_occupancy_seconds_total", {slice}, load * 0.4);
  out.level("gpu_partition_dram_active_seconds_total", {slice}, load * 0.5);
  out.level("gpu_partition_pipe_active_seconds_total", {slice, "tensor"}, load * 0.55);
}

}  // namespace

void read_nvidia(double load, double busy_seconds, double started, Reading& out) {
  out.level("gpu_sm_active_seconds_total", {}, load * 0.9);
  out.level("gpu_sm_occupancy_seconds_total", {}, load * 0.4);
  out.level("gpu_dram_active_seconds_total", {}, load * 0.5);
  out.level("gpu_pipe_active_seconds_total", {"tensor"}, load * 0.55);
  out.level("gpu_pipe_active_seconds_total", {"fp32"}, load * 0.1);
  out.level("gpu_performance_residency_seconds_total", {"P0"}, 1);
  out.level("gpu_pcie_received_bytes_total", {}, load * 3e9);
  out.level("gpu_pcie_transmitted_bytes_total", {}, load * 4e8);
  out.gauge("gpu_memory_reserved_bytes", {"vram"}, 479 << 20U);
  out.gauge("gpu_temperature_margin_celsius", {}, std::round(52 - 42 * load));
  out.count("gpu_memory_lifetime_errors_total", {severity::correctable},
            static_cast<std::uint64_t>(31 + busy_seconds / 1200));
  out.count("gpu_memory_remapped_rows_total", {severity::correctable}, 1);
  out.count("gpu_memory_retired_pages_total", {severity::correctable}, 0);
  out.gauge("gpu_memory_row_remap_pending", {}, 0);
  out.gauge("gpu_memory_row_remap_failed", {}, 0);
  out.gauge("gpu_memory_page_retirement_pending", {}, 0);
  out.gauge("gpu_recovery_action_info", {"none"}, 1);
  read_board(started, out);
  read_repairs(out);
  read_links(load, out);
  out.slice_names.emplace();
  read_slice("1", load, out);
  read_slice("2", 0.4 * load, out);
  read_slice("3", 0, out);
}

std::vector<GpuFault> simulate_log(Instant now) {
  const Instant then = after(now, -Seconds{3600});
  const double unix_time = std::round(unix_seconds()) - 3600;
  return {{std::string(machine.front().gpu), Incident::xid, 31, false, true, then, unix_time, true},
          {"0000:07:00.0", Incident::switch_xid, 12028, false, true, then, unix_time, true}};
}

}  // namespace gputally::demo
