// Runs the real engine, collectors and process table over one simulated machine, with default
// settings and a scrape every 15 s.
#pragma once

#include <optional>
#include <variant>

#include "tests/simulator/drivers.h"

namespace gputally::simulator {

struct Scene {
  std::variant<Amd, Intel, Nvidia> gpu;
  Programs programs;
  bool is_container = false;                          // the exporter has a PID namespace of its own
  std::vector<std::pair<std::string, Span>> holders;  // pods, and when they hold the GPU
  std::optional<Span> command;                        // for "gputally run" in place of the exporter
};

struct Tally {
  double seconds = 0;
  double joules = 0;
};

// What was exported, beside what was true.
struct Outcome {
  struct Pair {
    Tally exported;
    Tally truth;
  };

  Pair gpus;
  std::map<std::string, Pair> pods;  // by process name
  std::map<std::string, Pair> holders;
  std::map<std::string, Pair> held;  // in seconds
  Tally unattributed;
  std::vector<Pair> gpus_by_scrape;
  std::size_t most_groups = 0;
  bool named_ambiguity = false;
  double suspended_seconds = 0;
  double rc6_share = 0;  // of what it would have had unwatched
  // Each property that did not hold.
  std::set<std::string> violations;
};

Outcome run(const Scene& scene, unsigned seed);

}  // namespace gputally::simulator
