// A reading after the arithmetic over time: what a meter hands to an account.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/client_window.h"
#include "host/time.h"
#include "model/event.h"
#include "model/trend.h"
#include "workloads/group_table.h"

namespace gputally {

enum class Load { busy, idle, not_known_yet };

// Below this share of the time, a GPU or a client counts as idle.
inline constexpr double idle_share = 0.005;

enum class Method { counter, sampled };

struct Statement {
  Instant time;
  State state = State::awake;
  bool complete = false;     // a series that it does not name could not be read
  bool follows_gap = false;  // nothing was read of the time since the last one
  Load load = Load::not_known_yet;
  bool has_sign_of_load = false;    // without one, it counts as idle so that it can sleep
  bool is_changing = false;         // our samples of its load or power differ from the last
  bool is_dear = false;             // as in Reading
  bool is_busy_of_clients = false;  // its busy time is only the sum of theirs
  std::optional<Method> busy_method;
  std::optional<Method> energy_method;

  std::vector<Fact<double>> gauges;
  std::vector<Fact<double>> rises;   // of totals; never negative
  std::vector<Fact<double>> counts;  // the hardware's own figures
  std::vector<Fact<double>> happenings;
  std::optional<Identity> identity;
  std::optional<std::vector<SliceName>> slice_names;
  std::optional<ClientWindow> clients;
  std::vector<Missing> absences;  // beyond the reading's
  std::vector<SeriesKey> ended;   // series of workloads that have expired
  std::size_t dropped = 0;        // impossible values
};

// What a meter is told beyond its probe's readings.
struct Circumstances {
  Seconds waited{};  // in line, which makes no gap
  Seconds scrape_interval = usual_scrape_interval;
  bool has_busy_figure = false;  // the GPU itself says how busy it is
  bool is_glance = false;        // so levels that it lacks stand
};

// The time between two readings of one probe.
struct Step {
  Instant now;
  State state = State::awake;
  // Empty on the first reading and after a failure or a gap, when nothing may be integrated.
  std::optional<Seconds> elapsed;
  Circumstances circumstances;
};

// How much a counter rose, in base units, and over how long.
struct Rise {
  double amount = 0;
  Seconds span{};
};

// What one reading says about a quantity that may come as a gauge, a counter or both.
struct Evidence {
  std::optional<double> gauge;
  bool has_counter = false;
  bool from_samples = false;
  bool is_stamped = false;  // the device says when it last published the counter
  std::optional<Rise> rise;
};

}  // namespace gputally
