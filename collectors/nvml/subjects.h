// What a call to NVML is for, as it is named when it fails.
#pragma once

#include "model/missing.h"

namespace gputally::nvml {

struct Subject {
  // Plain text will do for what belongs to none of the quantities.
  constexpr Subject(const char* text, Quantity kind = Quantity::other, bool needs_root = false)
      : name(text), quantity(kind), is_for_root(needs_root) {}

  std::string_view name;
  Quantity quantity;
  bool is_for_root;  // so that a refusal is usual, and no fault
};

namespace subject {
inline constexpr Subject utilization{"utilization", Quantity::busy_time};
inline constexpr Subject history{"utilization history", Quantity::busy_time};
inline constexpr Subject memory{"memory", Quantity::memory};
inline constexpr Subject temperature{"temperature", Quantity::temperature};
inline constexpr Subject power{"power", Quantity::power};
inline constexpr Subject energy{"energy", Quantity::power};
inline constexpr Subject clocks{"clocks", Quantity::clocks};
inline constexpr Subject fans{"fans", Quantity::fans};
inline constexpr Subject throttling{"throttling", Quantity::throttling};
inline constexpr Subject ecc{"ECC", Quantity::memory_errors};
inline constexpr Subject sram{"SRAM errors", Quantity::other, true};
inline constexpr Subject board{"board details", Quantity::other, true};
inline constexpr Subject pcie_link{"PCIe link", Quantity::pcie_link};
inline constexpr Subject processes{"processes", Quantity::workloads};
inline constexpr Subject process_utilization{"process utilization", Quantity::workloads};
}  // namespace subject

}  // namespace gputally::nvml
