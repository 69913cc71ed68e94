// Which of one source's probes is read next. In a helper, calls wait in line, one at a time in each
// lane. While that line is long, ticks go first, since totals depend on them and they are cheap.
#pragma once

#include <array>
#include <deque>

#include "engine/probe_state.h"

namespace gputally {

class Lineup {
 public:
  struct Turn {
    ProbeState* probe;
    Depth depth;
    Instant since;
  };

  explicit Lineup(bool is_serial) : is_serial_(is_serial) {}

  // Those that may be called. Each must outlive any call that it is given.
  void set_probes(std::vector<ProbeState*> probes) { probes_ = std::move(probes); }
  const std::vector<ProbeState*>& probes() const { return probes_; }

  bool is_free(Lane lane) const { return line(lane).empty(); }
  // The lane is waiting on a call that is overdue.
  bool is_stalled(Lane lane) const { return !is_free(lane) && line(lane).front()->is_overdue(); }
  // The turn that has waited longest, in the lanes that are open.
  std::optional<Turn> next(Instant now, bool is_background_open) const;
  // That turn's call, and in a helper as many cheap ones as can follow it in one message.
  std::vector<Call> issue(Turn turn, Instant now);
  // Returns whether that probe's call was the one running.
  bool finish(ProbeState& probe, Instant now);
  void clear() { lines_ = {}; }

 private:
  const std::deque<ProbeState*>& line(Lane lane) const { return lines_.at(index_of(lane)); }
  std::deque<ProbeState*>& line(Lane lane) { return lines_.at(index_of(lane)); }
  std::optional<Turn> longest_waiting(Instant now, std::array<bool, 2> is_open) const;
  bool is_behind(Instant now) const;

  bool is_serial_;
  std::vector<ProbeState*> probes_;
  std::array<std::deque<ProbeState*>, 2> lines_;  // by lane; the first is running
  std::array<unsigned, 2> ticks_since_dear_{};    // by lane
};

}  // namespace gputally
