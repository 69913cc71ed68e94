// The structures of D3DKMT and PDH on 64-bit Windows, in types that are the same on any system.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace gputally::wddm {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

// Names an adapter until its driver restarts.
struct Luid {
  U32 low, high;

  auto operator<=>(const Luid&) const = default;
};

struct OpenAdapter {
  U32 handle;
  Luid luid;
  U32 sources, prefers_present_move;
};
struct EnumAdapters {
  U32 count;
  OpenAdapter* adapters;
};
struct OpenFromLuid {
  Luid luid;
  U32 handle;
};
struct InfoQuery {
  U32 handle, type;
  void* data;
  U32 size;
};
static_assert(sizeof(OpenAdapter) == 20 && sizeof(EnumAdapters) == 16 &&
              sizeof(OpenFromLuid) == 12 && sizeof(InfoQuery) == 24);

// The answers of D3DKMTQueryAdapterInfo.
struct SegmentSizes {
  static constexpr U32 type = 3;
  U64 dedicated_video, dedicated_system, shared_system;
};
struct BusAddress {
  static constexpr U32 type = 6;
  U32 bus, device, function;
};
struct RegistryInfo {
  static constexpr U32 type = 8;
  std::array<char16_t, 260> name, bios, dac, chip;
};
struct AdapterType {
  static constexpr U32 type = 15;
  static constexpr U32 renders = 1U << 0U, software = 1U << 2U, indirect_display = 1U << 6U,
                       only_computes = 1U << 11U;
  U32 bits;
};
#pragma pack(push, 1)
struct NodeMetadata {
  static constexpr U32 type = 25;
  static constexpr U32 engine_3d = 1;
  U32 node, engine;
  std::array<char, 70> rest;
};
#pragma pack(pop)
struct DeviceIds {
  static constexpr U32 type = 31;
  U32 physical, vendor, device, subvendor, subsystem, revision, bus_type;
};
struct NodePerformance {
  static constexpr U32 type = 61;
  U32 node, physical;
  U64 hertz, max_hertz, overclock_hertz;
  U32 millivolts, max_millivolts, overclock_millivolts;
  U64 latency;
};
struct AdapterPerformance {
  static constexpr U32 type = 62;
  U32 physical;
  U64 memory_hertz, max_memory_hertz, overclock_memory_hertz, memory_bytes, pcie_bytes;
  U32 fan_rpm, power_permille, decicelsius;
  std::uint8_t power_override;
};
struct PerformanceCaps {
  static constexpr U32 type = 63;
  U32 physical;
  U64 memory_bandwidth, pcie_bandwidth;
  U32 max_fan_rpm, max_temperature, warning_temperature;
};
static_assert(sizeof(SegmentSizes) == 24 && sizeof(BusAddress) == 12 &&
              sizeof(RegistryInfo) == 2080);
static_assert(sizeof(AdapterType) == 4 && sizeof(NodeMetadata) == 78 && sizeof(DeviceIds) == 28);
static_assert(sizeof(NodePerformance) == 56 && offsetof(NodePerformance, millivolts) == 32);
static_assert(sizeof(AdapterPerformance) == 64 && offsetof(AdapterPerformance, decicelsius) == 56);
static_assert(sizeof(PerformanceCaps) == 40 && offsetof(PerformanceCaps, max_fan_rpm) == 24);

enum class PdhStatus : U32 {
  valid = 0,
  fresh = 1,
  no_instance = 0x800007D1,
  more_data = 0x800007D2,
  no_data = 0x800007D5,
  no_object = 0xC0000BB8,
  no_counter = 0xC0000BB9,
};

struct RawItem {
  const char16_t* name;
  PdhStatus status;
  std::array<U32, 2> time;
  std::int64_t value, second_value;
  U32 count;
};
static_assert(sizeof(RawItem) == 48 && offsetof(RawItem, value) == 24);

}  // namespace gputally::wddm
