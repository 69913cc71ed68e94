// ROCm's processes on one AMD GPU, from /sys/class/kfd. Their work bypasses DRM's statistics.
// One thread at a time.
#pragma once

#include <set>

#include "collectors/drm/card.h"
#include "host/pid.h"

namespace gputally::drm {

struct KfdProcess {
  Pid pid;
  double vram_bytes = 0;
  std::optional<std::uint64_t> copy_microseconds;
  // Its part of the GPU at this instant, among the processes that occupy compute units.
  std::optional<double> compute_share;
};

// KFD's ids for the GPU: one, or one per partition.
std::set<std::string> find_kfd_ids(const Card& card);

bool is_known_to_kfd(const Roots& roots, Pid pid);

std::vector<KfdProcess> read_kfd_processes(const Roots& roots, const std::set<std::string>& ids);

}  // namespace gputally::drm
