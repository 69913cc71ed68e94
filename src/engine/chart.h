// What the rules of health remember about one GPU, and the questions that they ask of it.
#pragma once

#include <deque>
#include <set>

#include "engine/fault_history.h"

namespace gputally {

struct Chart {
  struct Rise {
    double amount = 0;
    double seconds = 0;
  };

  // Of a total over about the last `window`, as far as views have shown it. Ask at each view.
  Rise rise(std::string_view name, std::optional<double> total, Seconds window, Instant now);

  FaultHistory faults;
  bool is_nvidias = false;
  bool has_uncorrectable_errors = false;  // by the hardware's own count, which a reset clears
  bool has_failed_power = false;
  std::set<std::string> links_once_up;
  std::map<std::string_view, std::deque<std::pair<Instant, double>>> totals;
};

// One GPU at one moment.
struct Patient {
  const DeviceView& view;
  Chart& chart;
  std::optional<FaultHistory::Standing> switch_fault;  // the worst in the machine
  Instant now;
};

}  // namespace gputally
