#include "engine/health.h"

#include <algorithm>

#include "engine/health_rules.h"
#include "model/vocabulary.h"

namespace gputally {
namespace {

constexpr std::size_t most_devices = 4096;

// It is down because of how gputally was set up, which says nothing about the GPU.
bool is_out_of_sight(const DeviceView& gpu) {
  return gpu.status == GpuStatus::down &&
         std::any_of(gpu.missing.begin(), gpu.missing.end(), [](const Missing& why) {
           return why.quantity == Quantity::all &&
                  (why.cause == Cause::no_library || why.cause == Cause::denied);
         });
}

// `added` has any further samples.
void add_verdict(std::vector<Sample> added, DeviceView& device) {
  const auto rank = [](const Problem& problem) {
    return std::pair(problem.rule->level, problem.rule->action);
  };
  std::stable_sort(device.problems.begin(), device.problems.end(),
                   [&](const Problem& a, const Problem& b) { return rank(a) > rank(b); });
  for (const Problem& problem : device.problems) {
    device.health = std::max(device.health, problem.rule->level == Level::ok
                                                ? std::nullopt
                                                : std::optional(problem.rule->level));
    added.push_back({series_key("gpu_health_problem_info",
                                {problem.rule->reason, action_name(problem.rule->action)}),
                     1});
  }
  if (device.health) added.push_back({{"gpu_health_level"}, static_cast<double>(*device.health)});

  const auto by_key = [](const Sample& a, const Sample& b) { return a.key < b.key; };
  std::sort(added.begin(), added.end(), by_key);
  auto& samples = device.samples;
  const auto first = samples.insert(samples.end(), std::make_move_iterator(added.begin()),
                                    std::make_move_iterator(added.end()));
  std::inplace_merge(samples.begin(), first, samples.end(), by_key);
}

}  // namespace

void Health::take(const GpuFault& fault, Instant born_at) {
  constexpr auto witness = FaultHistory::Witness::log;
  if (fault.incident == Incident::driver_loaded) {
    for (auto& [address, history] : switches_) history.add(fault, witness, born_at);
    for (auto& [address, chart] : charts_) {
      if (chart.is_nvidias) chart.faults.add(fault, witness, born_at);
    }
  } else if (charts_.size() + switches_.size() >= most_devices) {
    return;
  } else if (fault.incident == Incident::switch_xid) {
    switches_[fault.address].add(fault, witness, born_at);
  } else {
    Chart& chart = charts_[fault.address];
    chart.is_nvidias = chart.is_nvidias || fault.is_nvidias;
    chart.faults.add(fault, witness, born_at);
  }
}

void Health::observe(const ProbeRead& read, Instant now) {
  const Reading& reading = read.reading;
  const Instant born_at = birth_time(now, shown_at_);
  if (reading.logged) {
    reads_log_ = true;
    for (const GpuFault& fault : *reading.logged) take(fault, born_at);
  }
  if (read.probe.gpu.empty()) return;
  Chart& chart = charts_[read.probe.gpu];
  if (read.probe.lane == Lane::main) chart.has_failed_power = reading.has_failed_power;
  for (const auto& [key, count] : reading.counts) {
    if (key.metric == Metric("gpu_memory_errors_total") && key.labels[0] == severity::uncorrectable)
      chart.has_uncorrectable_errors = count > 0;
  }
  for (const unsigned code : reading.expected_xids) chart.faults.expect_xid(code);
  for (const GpuFault& xid : reading.xids) {
    chart.is_nvidias = true;
    chart.faults.add(xid, FaultHistory::Witness::nvml, born_at);
  }
}

void Health::discharge(const std::string& gpu) {
  if (const auto chart = charts_.find(gpu); chart != charts_.end())
    chart->second = {.faults = std::move(chart->second.faults),
                     .is_nvidias = chart->second.is_nvidias};
}

void Health::judge(DeviceView& gpu, Instant now) {
  shown_at_ = now;
  Patient patient{gpu, charts_[gpu.identity.gpu], std::nullopt, now};
  for (const auto& [address, history] : switches_) {
    const auto fault = history.standing(Incident::switch_xid);
    const auto rank = [](const auto& one) { return std::pair(stops_switch(one.code), one.time); };
    if (fault && (!patient.switch_fault || rank(*fault) > rank(*patient.switch_fault)))
      patient.switch_fault = fault;
  }
  const bool is_unknown = is_out_of_sight(gpu);
  if (!is_unknown) gpu.health = Level::ok;
  for (const TestedRule& rule : health_rules()) {
    if (is_unknown && rule.reason == "lost") continue;
    if (auto detail = rule.test(patient)) gpu.problems.push_back({&rule, std::move(*detail)});
  }
  const std::string& driver = gpu.identity.driver;
  std::vector<Sample> counts;
  patient.chart.faults.show(
      reads_log_ && (driver == "amdgpu" || driver == "i915" || driver == "xe"), counts);
  add_verdict(std::move(counts), gpu);
}

void Health::add_failed_by_log(View& view) {
  for (const auto& entry : charts_) {
    const auto is_it = [&](const DeviceView& gpu) { return gpu.identity.gpu == entry.first; };
    if (!entry.second.is_nvidias || std::any_of(view.gpus.begin(), view.gpus.end(), is_it))
      continue;
    DeviceView gpu{{.gpu = entry.first, .vendor = "nvidia"}, GpuStatus::up};
    judge(gpu, view.time);
    if (gpu.health == Level::failed) view.gpus.push_back(std::move(gpu));
  }
}

void Health::judge_host(DeviceView& host, std::optional<std::size_t> missing_gpus) const {
  if (missing_gpus) host.health = Level::ok;
  if (missing_gpus > 0U)
    host.problems.push_back(
        {&missing_gpus_rule, std::to_string(missing_gpus.value_or(0)) + " too few"});
  std::vector<Sample> counts;
  for (const auto& [address, history] : switches_) history.show_as_switch(address, counts);
  add_verdict(std::move(counts), host);
}

}  // namespace gputally
