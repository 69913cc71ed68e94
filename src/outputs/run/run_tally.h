// What one command did on each GPU, added up from views. One thread at a time.
#pragma once

#include <map>
#include <set>

#include "model/view.h"

namespace gputally {

// An empty figure is unknown.
struct GpuUse {
  double outside_seconds() const {
    double seconds = untraced_seconds;
    for (const auto& [name, busy] : others) seconds += busy;
    return seconds;
  }

  Identity identity;
  bool was_opened = false;  // by the command
  std::optional<double> busy_seconds;
  std::optional<double> joules;
  std::optional<double> peak_bytes;
  std::optional<double> size_bytes;

  // Of the whole GPU, while the command ran.
  std::optional<double> gpu_busy_seconds;
  std::optional<double> gpu_joules;
  std::optional<std::map<std::string, double>> throttled_seconds;  // by reason; none is 0

  std::optional<bool> was_shared;        // others worked on it
  std::map<std::string, double> others;  // busy seconds by name, 0 for those that only had memory
  double untraced_seconds = 0;
  std::set<std::string> doubts;  // why figures are unknown
};

class RunTally {
 public:
  explicit RunTally(const View& at_start);
  // While the command runs, and as it ends.
  void add(const View& view) { add(view, Phase::running); }
  // Drivers tell of work a little late, so the command's own figures go on until the books close.
  std::vector<GpuUse> close(const View& view);

 private:
  struct Ledger {
    GpuUse use;
    std::map<SeriesKey, Sample> totals;  // as last seen
    std::map<std::string, double> late;  // others' seconds, as charged after the end
    bool was_down = false;
    bool saw_clients = true;
    bool lacked_commands_time = false;
  };

  enum class Phase { start, running, ended };
  void add(const View& view, Phase phase);
  static void add(const DeviceView& gpu, Phase phase, Ledger& ledger);
  static void conclude(Ledger& ledger, bool was_seen_anywhere);

  std::map<std::string, Ledger> ledgers_;  // by GPU
};

}  // namespace gputally
