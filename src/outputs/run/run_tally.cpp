#include "outputs/run/run_tally.h"

#include <algorithm>
#include <utility>

#include "outputs/summary/summary.h"

namespace gputally {
namespace {

constexpr Metric group_busy = "gpu_process_busy_seconds_total";

bool is_commands(const Sample& sample) {
  return sample.key.labels.group && sample.key.labels.group->process == command_process;
}

std::string name_of(const Workload& workload) {
  const std::string place = workload.systemd_unit == place_of(workload) ? "" : place_of(workload);
  return workload.process + (place.empty() ? "" : " in " + place);
}

bool is_others_time(const Sample& sample) {
  return sample.key.metric == group_busy && !is_commands(sample) &&
         sample.key.labels.group->process != unknown_process;
}

// What others were charged after the end counts as far as the GPU's own time leaves room for it.
void add_late_time(const std::map<std::string, double>& late, GpuUse& use) {
  double all = 0;
  for (const auto& [name, seconds] : late) all += seconds;
  const double room =
      use.gpu_busy_seconds.value_or(0) - use.busy_seconds.value_or(0) - use.outside_seconds();
  if (room < 0.05) return;
  for (const auto& [name, seconds] : late) use.others[name] += seconds * std::min(room / all, 1.0);
}

void add_to(std::optional<double>& total, double rise) { total = total.value_or(0) + rise; }

void add_rise(const Sample& sample, double rise, bool is_running, GpuUse& use) {
  const Metric metric = sample.key.metric;
  const Group& group = sample.key.labels.group;
  if (is_commands(sample)) {
    if (metric == group_busy) add_to(use.busy_seconds, rise);
    if (metric == Metric("gpu_process_estimated_energy_joules_total")) add_to(use.joules, rise);
  } else if (metric == Metric("gpu_unattributed_busy_seconds_total") ||
             (metric == group_busy && group->process == unknown_process)) {
    use.untraced_seconds += rise;
  } else if (is_running) {
    if (metric == group_busy && rise > 0) use.others[name_of(*group)] += rise;
    if (metric == Metric("gpu_busy_seconds_total")) add_to(use.gpu_busy_seconds, rise);
    if (metric == Metric("gpu_energy_joules_total")) add_to(use.gpu_joules, rise);
    if (metric != Metric("gpu_throttled_seconds_total")) return;
    if (!use.throttled_seconds) use.throttled_seconds.emplace();
    if (rise > 0) (*use.throttled_seconds)[std::string(sample.key.labels[0])] += rise;
  }
}

// The command's memory is that of the GPU's own pool, where it has one.
void add_memory(const DeviceView& gpu, GpuUse& use) {
  const std::string_view pool = main_pool(gpu);
  if (const auto size = gpu.value("gpu_memory_size_bytes", pool)) use.size_bytes = size;
  for (const Sample& sample : gpu.all("gpu_process_memory_peak_bytes")) {
    if (!is_commands(sample)) {
      if (sample.value > 0) use.others[name_of(*sample.key.labels.group)];
      continue;
    }
    use.was_opened = true;
    if (sample.key.labels[0] == pool)
      use.peak_bytes = std::max(use.peak_bytes, std::optional(sample.value));
  }
}

}  // namespace

RunTally::RunTally(const View& at_start) { add(at_start, Phase::start); }

void RunTally::add(const View& view, Phase phase) {
  for (const DeviceView& gpu : view.gpus) {
    const auto [entry, is_new] = ledgers_.try_emplace(gpu.identity.gpu);
    Ledger& ledger = entry->second;
    ledger.was_down =
        ledger.was_down || gpu.status == GpuStatus::down || (is_new && phase != Phase::start);
    add(gpu, phase, ledger);
  }
}

// A total that was born anew counts from zero, and one that has ended keeps what it brought.
void RunTally::add(const DeviceView& gpu, Phase phase, Ledger& ledger) {
  GpuUse& use = ledger.use;
  use.identity = gpu.identity;
  for (const Sample& sample : gpu.samples) {
    if (sample.key.metric->type() != Type::counter) continue;
    const Sample last = std::exchange(ledger.totals[sample.key], sample);
    const double rise = sample.value - (last.born_at == sample.born_at ? last.value : 0);
    if (phase == Phase::ended && is_others_time(sample) && rise > 0)
      ledger.late[name_of(*sample.key.labels.group)] += rise;
    if (phase != Phase::start) add_rise(sample, rise, phase == Phase::running, use);
  }
  if (phase == Phase::start) return;
  add_memory(gpu, use);
  use.was_opened = use.was_opened || use.busy_seconds;
  if (gpu.status != GpuStatus::up) return;
  ledger.saw_clients = ledger.saw_clients && gpu.sees_clients;
  for (const Missing& missing : gpu.missing) {
    if (missing.quantity == Quantity::workloads) use.doubts.insert(missing.sentence());
    if (missing.cause == Cause::ambiguous && missing.quantity == Quantity::workloads)
      ledger.lacked_commands_time = true;
  }
}

void RunTally::conclude(Ledger& ledger, bool was_seen_anywhere) {
  GpuUse& use = ledger.use;
  add_late_time(ledger.late, use);
  double traced = use.busy_seconds.value_or(0);
  for (const auto& [name, seconds] : use.others) traced += seconds;
  // Readings that are out of step leave a little of any work unexplained.
  if (use.untraced_seconds < (traced > 0 ? 0.1 + 0.02 * traced : 0.01)) use.untraced_seconds = 0;
  const bool was_idle = use.gpu_busy_seconds == 0.0;
  const bool may_have_been_missed = !was_seen_anywhere && use.untraced_seconds > 0;
  if (ledger.was_down) use.doubts.insert("the GPU could not be read for a part of the run");
  if (!ledger.saw_clients && !was_idle) use.doubts.insert("its processes cannot be read");
  if (may_have_been_missed) use.doubts.insert("its work could not be traced to a process");

  if (ledger.was_down) {
    use.gpu_busy_seconds = use.gpu_joules = use.peak_bytes = std::nullopt;
    use.throttled_seconds.reset();
  }
  if (ledger.was_down || may_have_been_missed || (!ledger.saw_clients && !was_idle) ||
      (use.was_opened && ledger.lacked_commands_time)) {
    use.busy_seconds = use.joules = std::nullopt;
    return;
  }
  if (!use.was_opened) {
    use.busy_seconds = use.joules = 0;
    if (ledger.saw_clients) use.peak_bytes = 0;
  }
  if (!use.busy_seconds) use.doubts.insert("its driver gives no time for each process");
  if (use.busy_seconds) use.was_shared = use.outside_seconds() > 0;
  if (use.gpu_busy_seconds) use.gpu_busy_seconds = std::max(use.gpu_busy_seconds, use.busy_seconds);
  // The estimate goes on past the end, where a card may still draw more than when idle.
  if (use.gpu_joules && use.joules) use.joules = std::min(use.joules, use.gpu_joules);
}

std::vector<GpuUse> RunTally::close(const View& view) {
  add(view, Phase::ended);
  const bool was_seen = std::any_of(ledgers_.begin(), ledgers_.end(),
                                    [](const auto& entry) { return entry.second.use.was_opened; });
  std::vector<GpuUse> uses;
  for (auto& [gpu, ledger] : ledgers_) {
    conclude(ledger, was_seen);
    uses.push_back(std::move(ledger.use));
  }
  return uses;
}

}  // namespace gputally
