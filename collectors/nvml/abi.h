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
  corrupted_inforom = 14,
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
using GpuInstance = struct OpaqueGpuInstance*;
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
  ecc_mode = 1,
  next_ecc_mode = 2,
  power_capped_ns = 74,
  sync_boost_ns = 76,
  memory_temperature = 82,
  link_count = 91,
  pcie_replay_rollovers = 95,
  link_transmitted_kib = 138,
  link_received_kib = 139,
  rows_remapped_correctable = 142,
  rows_remapped_uncorrectable = 143,
  row_remap_pending = 144,
  row_remap_failed = 145,
  link_megabytes_per_second = 164,
  link_state = 165,
  pcie_recoveries = 169,
  c2c_count = 170,
  c2c_state = 171,
  c2c_megabytes_per_second = 172,
  pcie_correctable = 173,
  pcie_nonfatal = 179,
  pcie_fatal = 180,
  mean_milliwatts = 185,
  instant_milliwatts = 186,
  max_limit_milliwatts = 188,
  default_limit_milliwatts = 189,
  limit_milliwatts = 190,
  millijoules = 191,
  link5_transmitted_bytes = 202,
  link5_received_bytes = 204,
  link5_malformed = 206,
  link5_overruns = 207,
  link5_receive_errors = 208,
  link5_remote_errors = 209,
  link5_integrity_errors = 211,
  link5_discards = 212,
  link5_failed_recoveries = 214,
  link5_recoveries = 215,
  link5_effective_errors = 219,
  link5_effective_error_rate = 220,
  link5_symbol_errors = 221,
  link5_symbol_error_rate = 222,
  recovery_action = 230,
  c2c_crc_errors = 231,
  c2c_replays = 232,
  c2c_repeated_replays = 233,
  software_thermal_ns = 269,
  hardware_thermal_ns = 270,
  power_brake_ns = 271,
};

namespace power_scope {
inline constexpr unsigned module = 1;
inline constexpr unsigned memory = 2;
}  // namespace power_scope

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
  c2c_transmit = 100,
  c2c_receive = 101,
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
inline constexpr unsigned no_slice = 0xFFFFFFFF;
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
struct GpuInstanceInfo {
  Handle device;
  unsigned id;
  unsigned profile;
  unsigned first_block;  // of memory
  unsigned blocks;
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
struct FabricV1 {
  std::array<std::uint8_t, 16> cluster;
  Status status;
  unsigned clique;
  std::uint8_t state;
};
struct Fabric {  // version 2 ends before `summary`
  unsigned version;
  std::array<std::uint8_t, 16> cluster;
  Status status;
  unsigned clique;
  std::uint8_t state;
  unsigned health_mask;
  std::uint8_t summary;
};
struct SramErrors {
  unsigned version;
  std::array<std::uint64_t, 11> counts;
  unsigned threshold_exceeded;
};
struct Repairs {
  unsigned version, channel, tpc;
};
struct SpareRows {
  unsigned max, high, partial, low, none;
};
struct Platform {
  unsigned version;
  std::array<std::uint8_t, 16> guid;
  std::array<char, 16> chassis;
  std::uint8_t slot, tray, host, peer_type, module;
};
struct LicenseExpiry {
  unsigned year;
  std::uint16_t month, day, hour, minute, second;
  std::uint8_t status;
};
struct License {
  unsigned code, is_held;
  std::array<char, 128> info, product;
  unsigned is_enabled;
  LicenseExpiry expiry;
};
struct Licenses {
  int is_supported;
  unsigned count;
  std::array<License, 3> features;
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

inline constexpr unsigned fabric_v2 = 0x02000024;

}  // namespace gputally::nvml
