#include "engine/lineup.h"

#include <algorithm>

namespace gputally {
namespace {

// Even a line that is behind takes one full reading in each lane after this many ticks.
constexpr unsigned ticks_per_dear_call = 6;
constexpr Seconds long_wait{1};
constexpr Seconds work_per_job{0.01};

}  // namespace

bool Lineup::is_behind(Instant now) const {
  return is_serial_ && std::any_of(probes_.begin(), probes_.end(), [&](const ProbeState* probe) {
           return probe->id().lane == Lane::main && probe->tick_due() <= now &&
                  !probe->is_in_call() && probe->waited() > long_wait;
         });
}

std::optional<Lineup::Turn> Lineup::longest_waiting(Instant now,
                                                    std::array<bool, 2> is_open) const {
  const bool favours_ticks = is_behind(now);
  std::optional<Turn> first;
  const auto offer = [&](ProbeState* probe, Depth depth, Instant since) {
    if (since <= now && (!first || since < first->since)) first = {probe, depth, since};
  };
  for (ProbeState* probe : probes_) {
    const auto lane = index_of(probe->id().lane);
    if (probe->is_in_call() || !is_open.at(lane)) continue;
    const bool may_be_dear = !favours_ticks || ticks_since_dear_.at(lane) >= ticks_per_dear_call;
    const auto wanted = probe->full_wanted_since();
    if (probe->wants_release()) {
      offer(probe, Depth::passive, Instant::min());
    } else if (may_be_dear && wanted) {
      offer(probe, Depth::full, std::min({*wanted, probe->tick_due(), now}));
    } else if (probe->id().lane == Lane::main) {
      offer(probe, Depth::tick, probe->tick_due());
    } else if (may_be_dear) {
      offer(probe, Depth::full, probe->tick_due());
    }
  }
  return first;
}

std::optional<Lineup::Turn> Lineup::next(Instant now, bool is_background_open) const {
  return longest_waiting(now,
                         {is_free(Lane::main), is_background_open && is_free(Lane::background)});
}

std::vector<Call> Lineup::issue(Turn turn, Instant now) {
  ProbeState& first = *turn.probe;
  const Lane lane = first.id().lane;
  std::vector<Call> calls;
  for (Seconds work{}; true;) {
    calls.emplace_back(turn.probe->issue(turn.depth, now));
    if (!is_serial_) break;
    line(lane).push_back(turn.probe);
    if (turn.depth == Depth::full) {
      ticks_since_dear_.at(index_of(lane)) = 0;
    } else {
      for (unsigned& ticks : ticks_since_dear_) ticks = std::min(ticks + 1, ticks_per_dear_call);
    }
    work += turn.probe->cost().value_or(work_per_job);
    if (work >= work_per_job) break;
    const auto following = longest_waiting(now, {lane == Lane::main, lane == Lane::background});
    if (!following) break;
    turn = *following;
  }
  first.begin(now);
  return calls;
}

bool Lineup::finish(ProbeState& probe, Instant now) {
  if (!is_serial_) return probe.is_in_call();
  auto& waiting = line(probe.id().lane);
  if (waiting.empty() || waiting.front() != &probe) return false;
  waiting.pop_front();
  if (!waiting.empty()) waiting.front()->begin(now);
  return true;
}

}  // namespace gputally
