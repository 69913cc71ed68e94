#include "collectors/drm/kfd.h"

#include <algorithm>

#include "host/pci_names.h"
#include "host/text.h"

namespace gputally::drm {
namespace {

std::optional<std::uint64_t> read_number(const Path& file) {
  return parse_integer<std::uint64_t>(read_text(file));
}

void add_partition(const Path& folder, const KfdNode& node, const std::vector<KfdNode>& nodes,
                   std::vector<KfdProcess>& processes) {
  const std::string& id = node.id;
  std::vector<double> occupied(processes.size());
  double all_occupied = 0;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    KfdProcess& process = processes[i];
    const Path own = folder / to_string(process.pid);
    const auto vram = read_number(own / ("vram_" + id)).value_or(0);
    if (vram == 0) continue;
    process.vram_bytes += static_cast<double>(vram);
    if (is_partitioned(nodes)) process.partition_bytes[node.partition] = static_cast<double>(vram);
    if (const auto copying = read_number(own / ("sdma_" + id))) {
      process.copy_microseconds = process.copy_microseconds.value_or(0) + *copying;
    }
    if (const auto units = read_number(own / ("stats_" + id) / "cu_occupancy")) {
      process.compute_share = process.compute_share.value_or(0);
      all_occupied += occupied[i] = static_cast<double>(*units);
    }
  }
  for (std::size_t i = 0; i < processes.size(); ++i) {
    if (occupied[i] > 0)
      *processes[i].compute_share += occupied[i] / all_occupied / static_cast<double>(nodes.size());
  }
}

}  // namespace

std::vector<KfdNode> find_kfd_nodes(const Card& card) {
  const Path nodes = card.roots.sysfs / "class/kfd/kfd/topology/nodes";
  std::vector<KfdNode> found;
  for (const auto& node : list_names(nodes)) {
    const auto id = read_number(nodes / node / "gpu_id").value_or(0);
    const auto properties = read_text(nodes / node / "properties");
    const auto domain =
        parse_integer<unsigned>(find_value(properties, "domain", " ").value_or("0"));
    const auto location =
        parse_integer<unsigned>(find_value(properties, "location_id", " ").value_or(""));
    if (id == 0 || !domain || !location) continue;  // 0 is a CPU
    // The function's bits hold the partition's number.
    const auto address_with = [&](unsigned function) {
      return format_pci_address(*domain, *location >> 8U, *location >> 3U & 31U, function);
    };
    const unsigned function = *location & 7U;
    const bool is_own = card.has_address(address_with(function));
    if (is_own || (card.name == address_with(0) && card.functions.empty()))
      found.push_back({std::to_string(id), is_own ? 0 : function, nodes / node});
  }
  return found;
}

bool is_partitioned(const std::vector<KfdNode>& nodes) {
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const auto& node) { return node.partition > 0; });
}

std::optional<double> read_memory_bytes(const KfdNode& node) {
  const auto bank = read_text(node.folder / "mem_banks/0/properties");
  return parse_decimal(find_value(bank, "size_in_bytes", " ").value_or(""));
}

bool is_known_to_kfd(const Roots& roots, Pid pid) {
  return is_present(roots.sysfs / "class/kfd/kfd/proc" / to_string(pid));
}

// ROCm gives every process files for every GPU, so one counts only where it holds memory.
std::vector<KfdProcess> read_kfd_processes(const Roots& roots, const std::vector<KfdNode>& nodes) {
  if (nodes.empty()) return {};
  const Path folder = roots.sysfs / "class/kfd/kfd/proc";
  std::vector<KfdProcess> processes;
  for (const auto pid : list_numbered(folder, "")) processes.push_back({Pid{pid}});
  for (const auto& node : nodes) add_partition(folder, node, nodes, processes);
  std::erase_if(processes, [](const KfdProcess& process) { return process.vram_bytes == 0; });
  return processes;
}

}  // namespace gputally::drm
