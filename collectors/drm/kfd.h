// ROCm's processes on one AMD GPU, from /sys/class/kfd. Their work bypasses DRM's statistics.
// One thread at a time.
#pragma once

#include <map>

#include "collectors/drm/card.h"
#include "host/pid.h"

namespace gputally::drm {

struct KfdProcess {
  Pid pid;
  double vram_bytes = 0;
  std::map<unsigned, double> partition_bytes;  // empty unless the GPU is partitioned
  std::optional<std::uint64_t> copy_microseconds;
  // Its part of the GPU at this instant, among the processes that occupy compute units.
  std::optional<double> compute_share;
};

// KFD's view of the GPU, or of one of its partitions.
struct KfdNode {
  std::string id;
  unsigned partition = 0;
  Path folder;
};

// Leaves out those that this container was not given.
std::vector<KfdNode> find_kfd_nodes(const Card& card);
bool is_partitioned(const std::vector<KfdNode>& nodes);
std::optional<double> read_memory_bytes(const KfdNode& node);

bool is_known_to_kfd(const Roots& roots, Pid pid);

std::vector<KfdProcess> read_kfd_processes(const Roots& roots, const std::vector<KfdNode>& nodes);

}  // namespace gputally::drm
