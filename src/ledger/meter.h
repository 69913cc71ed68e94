// Turns one probe's readings into statements. It holds the baselines, does no I/O and is told the
// time. One thread at a time.
#pragma once

#include <map>

#include "ledger/activity.h"
#include "ledger/counter_tracker.h"
#include "ledger/energy.h"
#include "ledger/workloads.h"

namespace gputally {

class Meter {
 public:
  Meter(Seconds tick_interval, std::size_t max_groups);

  // The time since the previous reading, unless a failure or a gap lies between.
  std::optional<Seconds> unbroken_time(Instant now) const;

  Statement measure(Reading reading, State state, Instant now);

 private:
  struct CounterSlot {
    std::map<unsigned, CounterTracker> parts;
    Evidence evidence;  // from the current reading
  };
  struct LevelSlot {
    Integrator integrator;
    std::optional<double> level;  // from the current reading
  };

  void measure_counters(const Reading& reading, Statement& out);
  void measure_levels(const Reading& reading, const Step& step, Statement& out);
  void measure_activity(const Reading& reading, const Step& step, Statement& out);
  void measure_clients(const Reading& reading, const Step& step, Statement& out);
  void measure_energy(const Step& step, Statement& out);
  Evidence take_evidence(Metric gauge, Metric counter, Statement& out);
  Load judge_load(std::optional<double> utilization) const;

  Seconds longest_step_;
  std::optional<Instant> previous_;
  std::map<SeriesKey, CounterSlot> counters_;
  std::map<SeriesKey, LevelSlot> levels_;
  Activity activity_;
  Energy energy_;
  Workloads workloads_;
};

}  // namespace gputally
