// Turns one probe's readings into statements. It holds the probe's baselines.
#pragma once

#include <map>

#include "engine/activity.h"
#include "engine/client_groups.h"
#include "engine/counter_tracker.h"
#include "engine/energy.h"
#include "engine/plausibility.h"

namespace gputally {

class Meter {
 public:
  Meter(Seconds tick_interval, std::size_t max_groups);

  // The previous reading's time, unless a failure came after it.
  std::optional<Instant> previous() const { return previous_; }
  // A longer time between two readings is a gap, across which nothing is integrated.
  Seconds longest_step() const { return longest_step_; }

  Statement measure(Reading reading, State state, Instant now,
                    const Circumstances& circumstances = {});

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
  void measure_energy(const Reading& reading, const Step& step, Statement& out);
  Evidence take_evidence(Metric gauge, Metric counter, Statement& out);
  std::optional<Load> judge_load(std::optional<double> utilization) const;

  Seconds longest_step_;
  std::optional<Instant> previous_;
  std::map<SeriesKey, CounterSlot> counters_;
  std::map<SeriesKey, LevelSlot> levels_;
  Plausibility plausibility_;
  Activity activity_;
  Energy energy_;
  ClientGroups groups_;
  bool is_busy_of_clients_ = false;
  std::optional<double> last_utilization_;
  std::optional<double> last_watts_;
};

}  // namespace gputally
