#include "engine/meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gputally {
namespace {

constexpr Metric busy_seconds = "gpu_busy_seconds_total";
constexpr Metric energy_joules = "gpu_energy_joules_total";
constexpr Metric engine_seconds = "gpu_engine_busy_seconds_total";
constexpr Metric sleep_seconds = "gpu_sleep_residency_seconds_total";
constexpr Metric memory_used = "gpu_memory_used_bytes";
constexpr Metric memory_peak = "gpu_memory_peak_bytes";

// A little under one tick, since ticks jitter.
Seconds resolution(Seconds tick_interval) { return 0.8 * std::min(tick_interval, Seconds{1}); }

void put(std::vector<Fact<double>>& facts, Metric metric, std::optional<double> value) {
  if (value) facts.push_back({{metric, {}}, *value});
}

bool is_idle_share(double share) { return share < idle_share; }

// Our own reads wake the GPU for a moment, and the counter has whole milliseconds.
bool slept_through(const Rise& sleep) { return sleep.amount >= 0.95 * sleep.span.count() - 0.002; }

}  // namespace

Meter::Meter(Seconds tick_interval, std::size_t max_groups)
    : longest_step_(std::max(3 * tick_interval, Seconds{5})),
      activity_(resolution(tick_interval)),
      energy_(resolution(tick_interval)),
      groups_(max_groups) {}

Statement Meter::measure(Reading reading, State state, Instant now,
                         const Circumstances& circumstances) {
  Statement out{.time = now, .state = state};
  out.dropped = reading.sentinels;
  plausibility_.sift(reading, out);
  out.gauges = std::move(reading.gauges);
  out.counts = std::move(reading.counts);
  out.happenings = std::move(reading.happenings);
  out.identity = std::move(reading.identity);
  if (state == State::lost) {
    std::erase_if(out.gauges, [](const auto& fact) { return !fact.key.metric->is_history(); });
    previous_.reset();
    return out;
  }
  out.slice_names = std::move(reading.slice_names);
  const Step step{now, state, unbroken_time(previous_, longest_step_ + circumstances.waited, now),
                  circumstances};
  previous_ = now;
  out.is_dear = reading.is_dear;
  out.follows_gap = !step.elapsed;

  out.rises.reserve(counters_.size() + levels_.size() + 3);  // busy, idle and energy
  measure_counters(reading, out);
  measure_levels(reading, step, out);
  measure_clients(reading, step, out);
  measure_activity(reading, step, out);
  measure_energy(reading, step, out);

  for (std::size_t i = 0, end = out.gauges.size(); i < end; ++i) {
    if (out.gauges[i].key.metric != memory_used) continue;
    out.gauges.push_back({{memory_peak, out.gauges[i].key.labels}, out.gauges[i].value});
  }
  return out;
}

void Meter::measure_counters(const Reading& reading, Statement& out) {
  for (auto& [key, slot] : counters_) slot.evidence = {};
  for (const auto& [key, counter] : reading.counters) {
    auto& [parts, evidence] = counters_[key];
    const auto outcome = parts[counter.rule.part].advance(counter, out.time, key.metric->range.max);
    if (outcome.impossible) ++out.dropped;
    evidence.has_counter = true;
    evidence.is_stamped = counter.rule.reference_per_second > 0;
    evidence.from_samples = counter.rule.from_samples;
    if (outcome.rise && (!evidence.rise || outcome.rise->amount > evidence.rise->amount)) {
      evidence.rise = outcome.rise;
    }
  }
  for (const auto& [key, slot] : counters_) {
    if (!slot.evidence.has_counter || key.metric == busy_seconds || key.metric == energy_joules) {
      continue;
    }
    out.rises.push_back({key, slot.evidence.rise.value_or(Rise{}).amount});
  }
}

void Meter::measure_levels(const Reading& reading, const Step& step, Statement& out) {
  if (step.state != State::resting && !(step.circumstances.is_glance && reading.levels.empty())) {
    for (auto& [key, slot] : levels_) slot.level.reset();
  }
  for (const auto& [key, level] : reading.levels) {
    auto& slot = levels_[key];
    slot.level = std::max(slot.level, std::optional(level));
  }
  for (auto& [key, slot] : levels_) {
    if (const auto area = slot.integrator.advance(slot.level, step.elapsed)) {
      out.rises.push_back({key, *area});
    }
  }
}

// The clients' counters add up to a busy counter of the device, for a GPU that has no better one.
void Meter::measure_clients(const Reading& reading, const Step& step, Statement& out) {
  const Evidence busy = groups_.advance(step, reading, out);
  if (!busy.has_counter) return;
  Evidence& own = counters_[{busy_seconds, {}}].evidence;
  is_busy_of_clients_ = !own.has_counter;
  if (is_busy_of_clients_) own = busy;
}

Evidence Meter::take_evidence(Metric gauge, Metric counter, Statement& out) {
  const auto slot = counters_.find({counter, {}});
  Evidence evidence = slot == counters_.end() ? Evidence{} : slot->second.evidence;
  const auto given = std::find_if(out.gauges.begin(), out.gauges.end(),
                                  [&](const auto& fact) { return fact.key.metric == gauge; });
  if (given != out.gauges.end()) {
    evidence.gauge = given->value;
    out.gauges.erase(given);
  }
  return evidence;
}

void Meter::measure_activity(const Reading& reading, const Step& step, Statement& out) {
  const auto evidence = take_evidence("gpu_utilization_ratio", busy_seconds, out);
  const auto result = activity_.advance(step, evidence, reading.spot_utilization);
  put(out.rises, busy_seconds, result.busy_rise);
  put(out.rises, "gpu_idle_seconds_total", result.idle_rise);
  put(out.gauges, "gpu_utilization_ratio", result.utilization);
  put(out.gauges, "gpu_utilization_peak_ratio", std::max(result.sample, result.utilization));
  out.busy_method = activity_.method();
  out.is_busy_of_clients = is_busy_of_clients_;
  // With no sign of load at all, polling on would keep the GPU awake for good.
  const auto load = judge_load(result.sample);
  out.load = load.value_or(Load::idle);
  out.has_sign_of_load = load && step.state == State::awake;
  if (!reading.has_brief_gauges || !evidence.gauge || out.busy_method != Method::sampled) return;
  const double last = std::exchange(last_utilization_, evidence.gauge).value_or(*evidence.gauge);
  out.is_changing = std::abs(*evidence.gauge - last) > 0.1;
}

void Meter::measure_energy(const Reading& reading, const Step& step, Statement& out) {
  constexpr Metric power = "gpu_power_watts";
  auto result = energy_.advance(step, take_evidence(power, energy_joules, out));
  if (result.watts && !plausibility_.admits_power(*result.watts, out)) result.watts.reset();
  put(out.rises, energy_joules, result.joules_rise);
  put(out.gauges, power, result.watts);
  put(out.gauges, "gpu_power_peak_watts", result.watts);
  out.energy_method = energy_.method();
  if (!reading.has_brief_gauges || !result.watts || out.energy_method != Method::sampled) return;
  const double last = std::exchange(last_watts_, result.watts).value_or(*result.watts);
  out.is_changing = out.is_changing || std::abs(*result.watts - last) > std::max(0.2 * last, 10.0);
}

std::optional<Load> Meter::judge_load(std::optional<double> utilization) const {
  for (const auto& [key, slot] : levels_) {
    if (key.metric == engine_seconds && !is_idle_share(slot.level.value_or(0))) return Load::busy;
  }
  if (utilization) return is_idle_share(*utilization) ? Load::idle : Load::busy;
  if (activity_.method()) return Load::not_known_yet;

  std::optional<Load> load;
  for (const auto& [key, slot] : counters_) {
    if (key.metric != sleep_seconds) continue;
    load = Load::idle;
    if (!slot.evidence.rise) return Load::not_known_yet;
    if (!slept_through(*slot.evidence.rise)) return Load::busy;
  }
  return load;
}

}  // namespace gputally
