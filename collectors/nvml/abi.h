// The parts of NVML's interface that we use, declared here so that no NVIDIA header is needed.
// https://docs.nvidia.com/deploy/nvml-api/   tests/collectors/nvml checks them against nvml.h.
#pragma once

#include <array>
#include <cstdint>

namespace gputally::nvml {

enum class Status : int {
  success = 0,
  uninitialized = 1,
  invalid_argument = 2,
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  insufficient_size = 7,
  insufficient_power = 8,
  driver_not_loaded = 9,
  timeout = 10,
  irq_issue = 11,
  library_not_found = 12,
  function_not_found = 13,
  gpu_is_lost = 15,
  reset_required = 16,
  operating_system = 17,
  version_mismatch = 18,
  no_data = 21,
  argument_version_mismatch = 25,
  deprecated = 26,
  gpu_not_found = 28,
  unknown = 999,
};

using Handle = struct OpaqueDevice*;
using EventSet = struct OpaqueEventSet*;
using GpmSample = struct OpaqueGpmSample*;

enum class ValueType : unsigned { f64, u32, ulong, u64, i64, i32, u16 };
enum class ClockType : unsigned { graphics = 0, memory = 2, video = 3 };
enum class Threshold : unsigned { shutdown = 0, slowdown = 1, memory_max = 2 };
enum class SampleType : unsigned { gpu_utilization = 1 };
enum class PerfPolicy : unsigned { power = 0, thermal = 1 };
enum class EccType : unsigned { corrected = 0, uncorrected = 1 };
enum class EccSpan : unsigned { since_load = 0, lifetime = 1 };
enum class RetirementCause : unsigned { single_bit = 0, double_bit = 1 };
enum class PcieDirection : unsigned { transmit = 0, receive = 1 };
enum class LinkError : unsigned { replay = 0, recovery = 1, crc_flit = 2, crc_data = 3 };

enum class FieldId : unsigned {
  power_capped_ns = 74,
  sync_boost_ns = 76,
  memory_temperature = 82,
  link_count = 91,
  link_transmitted_kib = 138,
  link_received_kib = 139,
  instant_milliwatts = 186,
  link5_transmitted_bytes = 202,
  link5_received_bytes = 204,
  link5_receive_errors = 208,
  link5_recoveries = 215,
  recovery_action = 230,
  software_thermal_ns = 269,
  hardware_thermal_ns = 270,
  power_brake_ns = 271,
};

enum class GpmId : unsigned {
  graphics = 1,
  sm = 2,
  occupancy = 3,
  tensor = 5,
  dram = 10,
  fp64 = 11,
  fp32 = 12,
  fp16 = 13,
  pcie_transmit = 20,
  pcie_receive = 21,
};

namespace reason_bit {
inline constexpr std::uint64_t application_clocks = 0x2;
inline constexpr std::uint64_t power_cap = 0x4;
inline constexpr std::uint64_t hardware_slowdown = 0x8;
inline constexpr std::uint64_t sync_boost = 0x10;
inline constexpr std::uint64_t software_thermal = 0x20;
inline constexpr std::uint64_t hardware_thermal = 0x40;
inline constexpr std::uint64_t power_brake = 0x80;
inline constexpr std::uint64_t display_clocks = 0x100;
}  // namespace reason_bit

inline constexpr std::uint64_t xid_event = 0x8;
inline constexpr unsigned usual_links = 18;  // the most before header 13.3

template <class Struct>
constexpr unsigned versioned(unsigned version) {
  return static_cast<unsigned>(sizeof(Struct)) | version << 24U;
}

struct PciInfo {
  std::array<char, 16> legacy_bus_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> bus_id;
};
struct Memory {
  std::uint64_t total, free, used;
};
struct MemoryV2 {
  unsigned version;
  std::uint64_t total, reserved, free, used;
};
struct Utilization {
  unsigned gpu, memory;
};
struct TemperatureV1 {
  unsigned version, sensor;
  int celsius;
};
struct MarginV1 {
  unsigned version;
  int celsius;
};
struct FanSpeedV1 {
  unsigned version, fan, rpm;
};
struct ViolationTime {
  std::uint64_t reference, nanoseconds;
};
struct Sample {
  std::uint64_t microseconds, value;  // the value is a union
};
struct FieldValue {
  FieldId id;
  unsigned scope;
  std::int64_t timestamp, latency;
  ValueType type;
  Status status;
  std::uint64_t value;  // a union
};
struct EventData {
  Handle device;
  std::uint64_t type, data;
  unsigned gpu_instance, compute_instance;
};
struct ProcessInfo {  // version 1 ends after `bytes`
  unsigned pid;
  std::uint64_t bytes;
  unsigned gpu_instance, compute_instance;
};
struct ProcessSample {
  unsigned pid;
  std::uint64_t microseconds;
  unsigned sm, memory, encoder, decoder;
};
struct GpmSupport {
  unsigned version, is_supported;
};
struct GpmMetric {
  GpmId id;
  Status status;
  double value;
  std::array<const char*, 3> description;
};
struct GpmQuery {
  unsigned version, count;
  GpmSample older, newer;
  std::array<GpmMetric, 333> metrics;
};

}  // namespace gputally::nvml
