// What a probe found in one look at its device: facts in base units, with no arithmetic over time.
// Every method takes an optional and does nothing when it is empty. One thread at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/time.h"
#include "model/client.h"
#include "model/health.h"
#include "model/holding.h"
#include "model/identity.h"
#include "model/labels.h"
#include "model/missing.h"

namespace gputally {

// What it means when a raw counter falls.
enum class Drop {
  wrap,   // it passed its width
  reset,  // it started again from zero
  dip,    // it is noisy, and will pass its highest value again
};

struct CounterRule {
  double per_unit = 1;  // counts per base unit: 1e6 for microjoules
  Drop drop = Drop::reset;
  unsigned bits = 64;
  // A free-running count beside it. The rise is then this counter's share of the time passed.
  std::optional<std::uint64_t> reference;
  // Set where the reference is a clock of known rate, which then replaces ours for this counter.
  double reference_per_second = 0;
  // Change it when the raw value comes from a new origin, such as a reopened handle.
  std::uint64_t epoch = 0;
  // Tells apart counters that overlap in one series, which grows by the largest of their rises.
  unsigned part = 0;
  bool from_samples = false;  // the probe added it up from the driver's samples
};

struct RawCounter {
  std::uint64_t raw = 0;
  CounterRule rule;
};

template <class Value>
struct Fact {
  SeriesKey key;
  Value value;
};

// How hard to look for clients that are not known yet.
enum class Attention {
  quiet,        // the GPU has done nothing for a while
  working,      // it is at work, or cannot tell
  unexplained,  // it does work that no known client accounts for
};

// For a quantity that a driver leaves at 0 when it does not measure it.
inline std::optional<double> if_positive(std::optional<double> value) {
  return value > 0 ? value : std::nullopt;
}

struct Reading {
  // A value that holds now.
  void gauge(Metric metric, LabelValues labels, std::optional<double> value);
  // A hardware counter, for a total that starts at zero.
  void counter(Metric metric, LabelValues labels, std::optional<std::uint64_t> raw,
               const CounterRule& rule);
  // A rate or a flag, for a total that integrates it over time. Give it on every tick.
  void level(Metric metric, LabelValues labels, std::optional<double> per_second);
  // An error count, for a total that starts at the hardware's own figure.
  void count(Metric metric, LabelValues labels, std::optional<std::uint64_t> events);
  // Events since the previous reading, for a total that starts at zero and is never withheld.
  void happened(Metric metric, LabelValues labels, std::uint64_t times);
  void missing(Missing why) { absences.push_back(std::move(why)); }

  // Set before the probe is called. `elapsed` is empty after a failure or a gap.
  Instant time;
  std::optional<Seconds> elapsed;
  Attention attention = Attention::working;

  std::vector<Fact<double>> gauges;
  std::vector<Fact<RawCounter>> counters;
  std::vector<Fact<double>> levels;
  std::vector<Fact<double>> counts;
  std::vector<Fact<double>> happenings;
  std::vector<Missing> absences;
  std::size_t sentinels = 0;  // "no value" markers that the driver passed off as values
  // All of the GPU's clients; empty when they were not read.
  std::optional<std::vector<Client>> clients;
  // What only the device itself can tell. It is remembered, and beats what discovery said.
  std::optional<Identity> identity;
  // Those of all its slices. They are remembered too.
  std::optional<std::vector<SliceName>> slice_names;
  // From a scheduler: all that it has given out. They stand until it next answers.
  std::optional<std::vector<Holding>> holdings;
  // From the kernel's log, where it can be read: those of any GPU since the previous reading.
  std::optional<std::vector<GpuFault>> logged;
  // From NVML: this GPU's XIDs since then, and codes whose totals should be there at zero.
  std::vector<GpuFault> xids;
  std::vector<unsigned> expected_xids;
  bool has_failed_power = false;  // to suspend or resume, which is why it is lost
  // Why the whole device is unreadable. Only counts, happenings and XIDs are then taken.
  std::optional<std::string> lost;
  // The utilization figure covers so short a time that it may only ever say 0 or 1.
  bool spot_utilization = false;
  // Utilization and power cover only a moment, so they are sampled faster while they change.
  bool has_brief_gauges = false;
  // Its calls are slow, and its counters keep the time between them, so it needs fewer ticks.
  bool is_dear = false;
  // A full reading would now give what the last one gave, so scrapes need not ask for one.
  bool is_settled = false;
  // The least that its power meter can truly show, as when that covers a running CPU too.
  double least_watts = 0;
  // Power and all other sensors come from one block, so an impossible voltage discredits them all.
  bool sensors_fail_together = false;
};

}  // namespace gputally
