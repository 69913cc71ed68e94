#include "collectors/nvml/fabric.h"

#include <fmt/format.h>

namespace gputally::nvml {
namespace {

std::optional<Fabric> read_fabric(Calls& calls) {
  for (const unsigned version : {versioned<Fabric>(3), fabric_v2}) {
    Fabric fabric{.version = version};
    if (calls.run("fabric", calls.api.fabric, calls.device, &fabric)) return fabric;
    if (!calls.was_unsupported()) return std::nullopt;
  }
  FabricV1 older{};
  if (!calls.run("fabric", calls.api.fabric_v1, calls.device, &older)) return std::nullopt;
  return Fabric{1, older.cluster, older.status, older.clique, older.state};
}

std::string uuid_of(const std::array<std::uint8_t, 16>& bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes.at(i));
  return text;
}

// Each pair of bits is 0 for unknown, 1 for true and 2 for false.
void report_problems(const Fabric& fabric, Reading& out) {
  const auto report = [&](std::string_view problem) {
    out.gauge("gpu_fabric_problem_info", {problem}, 1);
  };
  unsigned mask = fabric.health_mask;
  for (const auto* problem :
       {"degraded_bandwidth", "route_recovery", "unhealthy_route", "access_timeout"}) {
    if ((mask & 3U) == 1) report(problem);
    mask >>= 2U;
  }
  if ((mask & 0xFU) > 1) report("misconfigured");
  if (fabric.summary == 2) report("unhealthy");
  if (fabric.summary == 3) report("limited_capacity");
}

}  // namespace

void inspect_fabric(Calls& calls) {
  constexpr unsigned completed = 3;
  const auto fabric = read_fabric(calls);
  if (!fabric || fabric->state == 0 || fabric->state > completed) return;
  const bool has_joined = fabric->state == completed && fabric->status == Status::success;
  calls.out.gauge("gpu_fabric_up", {}, has_joined);
  if (has_joined) {
    calls.out.gauge("gpu_fabric_info", {uuid_of(fabric->cluster), std::to_string(fabric->clique)},
                    1);
  } else {
    constexpr std::array problems{"not_started", "joining", "failed_to_join"};
    calls.out.gauge("gpu_fabric_problem_info", {problems.at(fabric->state - 1U)}, 1);
  }
  if (fabric->state == completed) report_problems(*fabric, calls.out);
}

}  // namespace gputally::nvml
