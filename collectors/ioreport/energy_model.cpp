#include "collectors/ioreport/energy_model.h"

#include <set>

namespace gputally::ioreport {
namespace {

// Two views of one rail: the GPU driver's, and the power manager's, which only stands in.
constexpr std::string_view gpu_rail = "gpu";
constexpr std::string_view managers_gpu_rail = "gpu, as the power manager sees it";
// Batches come up to about 2 s apart. Some channels stop for good after a sleep.
constexpr Seconds frozen_after{5};

std::optional<std::uint64_t> nanojoules(const Channel& channel) {
  static const std::map<std::string_view, std::uint64_t> per_count{
      {"mJ", 1'000'000}, {"uJ", 1000}, {"nJ", 1}};
  const auto unit = per_count.find(channel.unit);
  if (!channel.value || unit == per_count.end()) return std::nullopt;
  return *channel.value * unit->second;
}

struct Sum {
  std::optional<std::uint64_t> nanojoules = 0;  // empty when a die is missing from it
  std::uint64_t stamp = 0;
  std::set<std::string_view> channels;
};

std::map<std::string_view, Sum> add_up_dies(const std::vector<Channel>& channels) {
  std::map<std::string_view, Sum> sums;
  for (const Channel& channel : channels) {
    Sum& sum = sums[rail_of(channel.name)];
    if (!sum.channels.insert(channel.name).second) continue;
    const auto amount = nanojoules(channel);
    sum.nanojoules =
        amount && sum.nanojoules ? std::optional(*sum.nanojoules + *amount) : std::nullopt;
    sum.stamp = std::max(sum.stamp, channel.stamp);
  }
  sums.erase("");
  if (auto stand_in = sums.extract(managers_gpu_rail))
    sums.try_emplace(gpu_rail, std::move(stand_in.mapped()));
  return sums;
}

}  // namespace

std::string_view rail_of(std::string_view channel) {
  static const std::map<std::string_view, std::string_view> rails{
      {"GPU Energy", gpu_rail}, {"GPU", managers_gpu_rail}, {"GPU CS", managers_gpu_rail},
      {"GPU SRAM", "sram"},     {"GPU CS SRAM", "sram"},    {"ANE", "ane"},
      {"DRAM", "dram"},         {"CPU Energy", "cpu"}};
  constexpr std::string_view numbering = "0123456789_";
  if (channel.starts_with("DIE_"))
    channel.remove_prefix(std::min(channel.find_first_not_of(numbering, 3), channel.size()));
  const auto found = rails.find(channel.substr(0, channel.find_last_not_of(numbering) + 1));
  return found == rails.end() ? "" : found->second;
}

void EnergyModel::report(const std::vector<Channel>& channels, Reading& out) {
  for (const auto& [name, sum] : add_up_dies(channels)) {
    if (!sum.nanojoules) continue;
    const auto [entry, is_new] = rails_.try_emplace(name);
    Rail& rail = entry->second;
    const bool has_moved = std::exchange(rail.nanojoules, *sum.nanojoules) != sum.nanojoules;
    const bool is_restamped = std::exchange(rail.stamp, sum.stamp) != sum.stamp;
    if (sum.stamp == 0 || (has_moved && !is_restamped && !is_new)) rail.stamps_work = false;
    if (is_restamped || !rail.stamps_work) rail.published_at = out.time;
    if (out.time - rail.published_at > frozen_after) continue;

    CounterRule rule{.per_unit = 1e9, .epoch = sum.channels.size()};
    if (name != gpu_rail) {
      out.counter("gpu_rail_energy_joules_total", {name}, sum.nanojoules, rule);
      continue;
    }
    if (rail.stamps_work) {
      rule.reference = sum.stamp;
      rule.reference_per_second = ticks_per_second;
    }
    out.counter("gpu_energy_joules_total", {}, sum.nanojoules, rule);
  }
}

}  // namespace gputally::ioreport
