// amdgpu's binary gpu_metrics table, versions 1.0 to 1.9, 2.0 to 2.4 and 3.0.
// The structs are in Linux's drivers/gpu/drm/amd/include/kgd_pp_interface.h. Any thread.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gputally::drm {

enum class Field {
  edge_temperature,  // °C, on APUs 0.01 °C; likewise the next six
  hotspot_temperature,
  memory_temperature,
  soc_temperature,
  core_regulator_temperature,
  soc_regulator_temperature,
  memory_regulator_temperature,
  gfx_activity,  // %, on some APUs 0.01 %; likewise the next two
  memory_activity,
  video_activity,
  socket_power,        // W, on most APUs mW
  gfx_power,           // mW
  energy,              // 2^-16 J; only where the unit is established
  average_core_clock,  // MHz; likewise the next two
  core_clock,
  memory_clock,
  throttle_bits,  // the same meaning on every chip
  fan_speed,      // rpm
  link_width,
  link_speed,  // 0.1 GT/s
  pcie_replays,
  xgmi_read,  // KiB per link; likewise the next
  xgmi_written,
  die_activity,     // % for each of an Instinct's compute dies
  npu_activity,     // % for each column
  npu_power,        // mW
  npu_clock,        // MHz
  residency_clock,  // free-running; the next five count its ticks spent throttled
  prochot_residency,
  power_residency,
  socket_heat_residency,
  regulator_heat_residency,
  memory_heat_residency,
};
inline constexpr std::size_t field_count =
    static_cast<std::size_t>(Field::memory_heat_residency) + 1;

class GpuMetrics {
 public:
  // Empty for an unknown version, or for bytes that are no table.
  static std::optional<GpuMetrics> parse(std::string bytes);

  bool is_apu() const { return format_ > 1; }
  std::size_t elements(Field field) const;
  // Empty where this version lacks the field or the chip left it at all ones.
  std::optional<std::uint64_t> raw(Field field, std::size_t element = 0) const;
  // The elements that are present, in order, over all partitions.
  std::vector<std::uint64_t> values(Field field) const;
  std::optional<double> divided(Field field, double per_unit) const;

  struct Place {
    std::size_t offset = 0;
    std::size_t width = 0;
    std::size_t count = 0;
    bool is_signed = false;
    // Where each partition has such an array: how many there are to read, and how far apart.
    std::size_t arrays = 1;
    std::size_t stride = 0;
  };

 private:
  bool locate_fixed(unsigned version);
  void locate_in_partitions(unsigned version);
  bool locate_tagged();

  std::string bytes_;
  unsigned format_ = 0;
  std::array<Place, field_count> places_{};
};

}  // namespace gputally::drm
