// The GPUs of the simulated machine.
#pragma once

#include <array>
#include <string_view>

#include "collectors/demo/load.h"

namespace gputally::demo {

inline constexpr double gib = 1U << 30U;

enum class Kind { server, desktop, integrated };

struct Model {
  std::string_view gpu;
  std::string_view vendor;
  std::string_view name;
  Kind kind;
  double memory_gib;
  double idle_watts;
  double max_watts;
  double core_mhz;
  double memory_mhz;
  Load load;
};

// clang-format off
inline constexpr auto machine = std::to_array<Model>({
  {"0000:17:00.0", "nvidia", "NVIDIA H100 80GB HBM3", Kind::server, 80, 70, 700, 1980, 2619, {0.82, 0.17, 190}},
  {"0000:3d:00.0", "amd", "AMD Instinct MI300X", Kind::server, 192, 140, 750, 2100, 1300, {0.55, 0.4, 310}},
  {"0000:65:00.0", "amd", "AMD Radeon RX 7900 XTX", Kind::desktop, 24, 18, 355, 2500, 1250, {0.4, 0.35, 75}},
  {"0000:b3:00.0", "intel", "Intel Arc B580", Kind::desktop, 12, 14, 190, 2850, 2375, {0.25, 0.22, 130}},
  {"apple-gpu", "apple", "Apple M4 Max", Kind::integrated, 64, 0.3, 55, 1578, 4266, {0.15, 0.14, 47}},
});
// clang-format on

}  // namespace gputally::demo
