#include "collectors/drm/amd_partitions.h"

#include <map>
#include <numeric>

#include "host/text.h"

namespace gputally::drm {
namespace {

// Each partition has a render node, whose device is the GPU itself or one called "amdgpu_xcp_N".
void name_partition(const Roots& roots, const KfdNode& node, std::vector<SliceName>& names) {
  const auto properties = read_text(node.folder / "properties");
  const auto minor = find_value(properties, "drm_render_minor", " ");
  if (!minor) return;
  const auto render_node = "renderD" + std::string(*minor);
  const auto device =
      real_path(roots.sysfs / "class/drm" / render_node / "device").filename().string();
  for (const auto& name : {render_node, device})
    names.push_back({std::to_string(node.partition), name});
}

}  // namespace

bool Partitions::suits(const Card& card) {
  return is_present(card.device / "current_compute_partition") ||
         is_partitioned(find_kfd_nodes(card));
}

void Partitions::sample(const std::optional<GpuMetrics>& table, Reading& out) {
  layout_.give(out, [&] { describe(table, out); });
  if (count_ < 2 || !table) return;
  // Each partition has the same number of dies, in order.
  const auto dies = table->values(Field::die_activity);
  if (dies.empty() || dies.size() % count_ != 0) return;
  const std::size_t each = dies.size() / count_;
  for (std::size_t partition = 0; partition < count_; ++partition) {
    const auto own = std::span(dies).subspan(partition * each, each);
    out.level("gpu_partition_busy_seconds_total", {std::to_string(partition)},
              std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(100 * each));
  }
}

// KFD knows the partitions best, but refuses a container that was not given them.
void Partitions::describe(const std::optional<GpuMetrics>& table, Reading& out) {
  const auto mode = to_lower(read_text(card_.device / "current_compute_partition"));
  const auto memory_mode = to_lower(read_text(card_.device / "current_memory_partition"));
  const auto nodes = find_kfd_nodes(card_);
  const std::map<std::string, std::size_t> counts{
      {"spx", 1},
      {"dpx", 2},
      {"tpx", 3},
      {"qpx", 4},
      {"cpx", table ? table->values(Field::die_activity).size() : 0}};
  count_ = counts.contains(mode) ? counts.at(mode) : 0;
  for (const KfdNode& node : nodes) count_ = std::max<std::size_t>(count_, node.partition + 1);
  out.slice_names.emplace();
  if (count_ < 2) return;
  // The form that AMD's Kubernetes plugin uses.
  const auto profile = mode.empty() || memory_mode.empty() ? mode : mode + "_" + memory_mode;
  for (std::size_t partition = 0; partition < count_; ++partition) {
    out.gauge("gpu_partition_info", {std::to_string(partition), profile}, 1);
    // To a scheduler, the GPU's own address stands for its first partition.
    out.slice_names->push_back({std::to_string(partition), partition == 0 ? card_.name : ""});
  }
  for (const KfdNode& node : nodes) {
    name_partition(card_.roots, node, *out.slice_names);
    out.gauge("gpu_partition_memory_size_bytes", {std::to_string(node.partition)},
              read_memory_bytes(node));
  }
  if (nodes.size() >= count_) return;
  out.missing({Quantity::other, "the memory of some partitions", Cause::denied,
               "KFD's topology does not show them to this container",
               "pass /dev/kfd and /dev/dri into the container"});
}

}  // namespace gputally::drm
