#include "collectors/drm/gpu_metrics.h"

#include <algorithm>

#include "host/bytes.h"

namespace gputally::drm {
namespace {

// Format revision * 100 + content revision.
constexpr std::array<unsigned, 15> fixed_versions{100, 101, 102, 103, 104, 105, 106, 107,
                                                  108, 200, 201, 202, 203, 204, 300};
constexpr unsigned tagged_version = 109;
constexpr unsigned no_tag = ~0U;

struct Layout {
  Field field;
  std::size_t width;
  std::size_t count;
  unsigned tag;                                              // its id in version 1.9
  std::array<std::uint16_t, fixed_versions.size()> offsets;  // 0 where a version lacks it
};

// A field whose width varies has a row per width. The energy of 1.0 to 1.3 is left out: its unit
// is not established, and on most chips it is 0 or wraps unannounced.
// clang-format off
constexpr auto layouts = std::to_array<Layout>({
  //                                                    1.0 1.1 1.2  1.3  1.4  1.5  1.6  1.7  1.8 2.0 2.1  2.2  2.3  2.4  3.0
  {Field::edge_temperature,             2, 1, no_tag, {16,  4,  4,   4,   0,   0,   0,   0,   0, 16,  4,   4,   4,   4,   4}},
  {Field::hotspot_temperature,          2, 1,      0, {18,  6,  6,   6,   4,   4,   4,   4,   4}},
  {Field::memory_temperature,           2, 1,      1, {20,  8,  8,   8,   6,   6,   6,   6,   6}},
  {Field::soc_temperature,              2, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0, 18,  6,   6,   6,   6,   6}},
  {Field::core_regulator_temperature,   2, 1, no_tag, {22, 10, 10,  10}},
  {Field::soc_regulator_temperature,    2, 1,      2, {24, 12, 12,  12,   8,   8,   8,   8,   8}},
  {Field::memory_regulator_temperature, 2, 1, no_tag, {26, 14, 14,  14}},
  {Field::gfx_activity,                 2, 1,      4, {28, 16, 16,  16,  12,  12,  12,  12,  12, 40, 28,  28,  28,  28,  42}},
  {Field::memory_activity,              2, 1,      5, {30, 18, 18,  18,  14,  14,  14,  14,  14}},
  {Field::video_activity,               2, 1, no_tag, {32, 20, 20,  20}},
  {Field::video_activity,               2, 4,     42, { 0,  0,  0,   0,  16,  16}},
  {Field::socket_power,                 2, 1,      3, {34, 22, 22,  22,  10,  10,  10,  10,  10, 44, 40,  40,  40,  40}},
  {Field::socket_power,                 4, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0,  0,  0,   0,   0,   0, 112}},
  {Field::gfx_power,                    2, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0, 50, 46,  46,  46,  46}},
  {Field::gfx_power,                    4, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0,  0,  0,   0,   0,   0, 124}},
  {Field::energy,                       8, 1,      7, { 0,  0,  0,   0,  24,  88,  16,  24,  24}},
  {Field::average_core_clock,           2, 1, no_tag, {40, 40, 40,  40,   0,   0,   0,   0,   0, 68, 64,  64,  64,  64, 174}},
  {Field::core_clock,                   2, 1,     33, {54, 54, 54,  54, 240, 312, 264, 296, 296, 80, 76,  76,  76,  76}},
  {Field::memory_clock,                 2, 1,     37, {58, 58, 58,  58, 280, 352, 304, 336, 336, 84, 80,  80,  80,  80}},
  {Field::throttle_bits,                8, 1, no_tag, { 0,  0,  0, 112,   0,   0,   0,   0,   0,  0,  0, 120, 120, 120}},
  {Field::fan_speed,                    2, 1, no_tag, {72, 72, 72,  72}},
  {Field::link_width,                   1, 1, no_tag, {74}},
  {Field::link_width,                   2, 1,     16, { 0, 74, 74,  74,  48, 112,  60,  68,  68}},
  {Field::link_speed,                   1, 1, no_tag, {75}},
  {Field::link_speed,                   2, 1,     17, { 0, 76, 76,  76,  50, 114,  62,  70,  70}},
  {Field::pcie_replays,                 8, 1,     25, { 0,  0,  0,   0,  88, 152, 104, 112, 112}},
  {Field::xgmi_read,                    8, 8,     29, { 0,  0,  0,   0, 104, 176, 128, 136, 136}},
  {Field::xgmi_written,                 8, 8,     30, { 0,  0,  0,   0, 168, 240, 192, 200, 200}},
  {Field::die_activity,                 4, 8,     40, {}},
  {Field::npu_activity,                 2, 8, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0,  0,  0,   0,   0,   0,  46}},
  {Field::npu_power,                    2, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0,  0,  0,   0,   0,   0, 116}},
  {Field::npu_clock,                    2, 1, no_tag, { 0,  0,  0,   0,   0,   0,   0,   0,   0,  0,  0,   0,   0,   0, 180}},
  {Field::residency_clock,              4, 1,      9, { 0,  0,  0,   0,   0,   0,  32,  40,  40}},
  {Field::prochot_residency,            4, 1,     10, { 0,  0,  0,   0,   0,   0,  36,  44,  44}},
  {Field::power_residency,              4, 1,     11, { 0,  0,  0,   0,   0,   0,  40,  48,  48}},
  {Field::socket_heat_residency,        4, 1,     12, { 0,  0,  0,   0,   0,   0,  44,  52,  52}},
  {Field::regulator_heat_residency,     4, 1,     13, { 0,  0,  0,   0,   0,   0,  48,  56,  56}},
  {Field::memory_heat_residency,        4, 1,     14, { 0,  0,  0,   0,   0,   0,  52,  60,  60}},
});
// clang-format on

}  // namespace

std::optional<GpuMetrics> GpuMetrics::parse(std::string bytes) {
  const auto size = little_endian(bytes, 0, 2);
  const auto format = little_endian(bytes, 2, 1);
  const auto content = little_endian(bytes, 3, 1);
  if (!content || *content > 99) return std::nullopt;

  GpuMetrics table;
  table.bytes_ = std::move(bytes);
  table.bytes_.resize(std::min<std::size_t>(table.bytes_.size(), *size));
  table.format_ = static_cast<unsigned>(*format);
  const auto version = static_cast<unsigned>(*format * 100 + *content);
  if (!(version == tagged_version ? table.locate_tagged() : table.locate_fixed(version))) {
    return std::nullopt;
  }
  return table;
}

bool GpuMetrics::locate_fixed(unsigned version) {
  const auto* known = std::find(fixed_versions.begin(), fixed_versions.end(), version);
  if (known == fixed_versions.end()) return false;
  for (const auto& layout : layouts) {
    const std::size_t offset =
        layout.offsets[static_cast<std::size_t>(known - fixed_versions.begin())];
    if (offset == 0) continue;
    places_[static_cast<std::size_t>(layout.field)] = {offset, layout.width, layout.count};
  }
  if (version >= 106 && version <= 108) locate_in_partitions(version);
  return true;
}

// These versions have a block for each partition, which starts with its dies' activity.
void GpuMetrics::locate_in_partitions(unsigned version) {
  struct Blocks {
    std::size_t count_at, first, size, video_at;
  };
  constexpr std::array<Blocks, 3> by_version{
      {{306, 312, 168, 96}, {338, 344, 232, 96}, {338, 344, 440, 112}}};
  const auto [count_at, first, size, video_at] = by_version.at(version - 106);
  const std::size_t count = little_endian(bytes_, count_at, 2).value_or(0);
  if (count > 8) return;
  places_[static_cast<std::size_t>(Field::die_activity)] = {first, 4, 8, false, count, size};
  // There are at most four video engines. Past that, two partitions list the same one.
  const std::size_t sharers = count > 4 ? 2 : 1;
  places_[static_cast<std::size_t>(Field::video_activity)] = {
      first + video_at, 2, 4, false, count / sharers, size * sharers};
}

// A count, then for each entry a 64-bit tag and its values, with no padding.
bool GpuMetrics::locate_tagged() {
  const auto entries = little_endian(bytes_, 4, 4);
  if (!entries) return false;
  std::size_t offset = 8;
  for (std::uint64_t entry = 0; entry < *entries; ++entry) {
    const auto tag = little_endian(bytes_, offset, 8);
    if (!tag) break;
    const auto type = *tag >> 20U & 0xFU;  // u8, s8, u16, s16, u32, s32, u64, s64
    if (type > 7) break;                   // its width is unknown, so the rest cannot be found
    const Place place{offset + 8, std::size_t{1} << (type / 2), *tag & 0x3FFU, type % 2 == 1};
    for (const auto& layout : layouts) {
      if (layout.tag == (*tag >> 10U & 0x3FFU))
        places_[static_cast<std::size_t>(layout.field)] = place;
    }
    offset = place.offset + place.width * place.count;
  }
  return true;
}

std::optional<std::uint64_t> GpuMetrics::raw(Field field, std::size_t element) const {
  const auto& [offset, width, count, is_signed, arrays, stride] =
      places_[static_cast<std::size_t>(field)];
  if (element >= count * arrays) return std::nullopt;
  const auto value =
      little_endian(bytes_, offset + element / count * stride + element % count * width, width);
  const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - 8 * width);
  if (value == all_ones || (is_signed && value > all_ones / 2)) return std::nullopt;
  return value;
}

std::size_t GpuMetrics::elements(Field field) const {
  const Place& place = places_[static_cast<std::size_t>(field)];
  return place.count * place.arrays;
}

std::vector<std::uint64_t> GpuMetrics::values(Field field) const {
  std::vector<std::uint64_t> present;
  for (std::size_t element = 0; element < elements(field); ++element) {
    if (const auto value = raw(field, element)) present.push_back(*value);
  }
  return present;
}

std::optional<double> GpuMetrics::divided(Field field, double per_unit) const {
  const auto value = raw(field);
  if (!value) return std::nullopt;
  return static_cast<double>(*value) / per_unit;
}

}  // namespace gputally::drm
