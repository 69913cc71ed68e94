#include "engine/remainder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gputally {
namespace {

// How long a part waits for a late counter: before it is offered, and before it is nobody's.
constexpr Seconds offer_delay{3};
constexpr Seconds longest_wait{10};
// Readings of a GPU and of its clients may be this far out of step.
constexpr Seconds skew{1.5};
// A driver's sample tells of work this much later.
constexpr Seconds sample_lag{0.25};

double sampled_core_seconds(const GroupWork& work) {
  const auto found = work.sampled_seconds.find(work.engine);
  return found == work.sampled_seconds.end() ? 0 : found->second;
}

}  // namespace

Remainder::Amount Remainder::take(Amount& from, double seconds) {
  if (seconds >= from.seconds) return std::exchange(from, {});
  const Amount taken{seconds, from.joules * seconds / from.seconds};
  from = {from.seconds - seconds, std::max(from.joules - taken.joules, 0.0)};
  return taken;
}

void Remainder::remember_samples(const ClientWindow& window) {
  constexpr double fading_seconds = 60;
  for (auto& [group, seconds] : sampled_lately_)
    seconds *= std::exp(-window.span() / fading_seconds);
  for (const auto& [group, work] : window.groups) {
    if (work.timing == Timing::sampled) sampled_lately_[group] += sampled_core_seconds(work);
  }
  std::erase_if(sampled_lately_, [](const auto& entry) { return entry.second < 1e-3; });
}

std::vector<Remainder::Candidate> Remainder::live_candidates(const ClientWindow& window) {
  std::vector<Candidate> live;
  for (const auto& [group, work] : window.groups) {
    if (group && work.timing != Timing::counted)
      live.push_back({group, work.engine, 0, work.timing == Timing::none});
  }
  return live;
}

// Drivers differ in what a sample is the mean of, so samples only say how to divide the GPU's own
// figure. Where they fall far short of it, the rest is divided as earlier samples were.
void Remainder::add(const ClientWindow& window, Amount amount, std::vector<Charge>& charges) {
  constexpr double most_scaling = 1.5;
  remember_samples(window);
  double sampled = 0;
  bool has_ending = false;
  for (const auto& [group, work] : window.groups) {
    sampled += sampled_core_seconds(work);
    if (work.unseen_seconds <= 0) continue;
    endings_.push_back({{group, work.engine, work.last_share},
                        window.end,
                        work.unseen_seconds + (work.was_sampled ? sample_lag.count() : 0),
                        work.was_sampled});
    has_ending = true;
  }
  // The GPU's figure is spread evenly between its readings, so some may have come a window early.
  const bool is_last_near = !parts_.empty() && parts_.back().end == window.start &&
                            !has_ending_after(after(window.start, -2 * skew));
  if (is_last_near && sampled > amount.seconds && parts_.back().is_busy_time) {
    const Amount early = take(parts_.back().amount, sampled - amount.seconds);
    amount = {amount.seconds + early.seconds, amount.joules + early.joules};
  }
  Part part{window.start, window.end, amount, background_share_ * window.span()};
  const double supported = std::min(amount.seconds, most_scaling * sampled);
  for (const auto& [group, work] : window.groups) {
    if (sampled_core_seconds(work) <= 0) continue;
    const Amount share = take(part.amount, supported * sampled_core_seconds(work) / sampled);
    if (group) {
      charges.push_back({group, work.engine, share.seconds, share.joules});
    } else {
      parts_.push_back({window.start, window.end, share});
    }
  }
  background_share_ = has_ending || window.span() <= 0 ? 0 : part.amount.seconds / window.span();
  if (part.amount.seconds <= 0 && part.amount.joules <= 0) return;
  part.live = live_candidates(window);
  parts_.push_back(std::move(part));
}

void Remainder::add_energy_only(const ClientWindow& window, double joules) {
  parts_.push_back({window.start, window.end, {window.span(), joules}, 0, {}, false, true});
}

Remainder::Amount Remainder::claim(double seconds) {
  Amount claimed;
  while (!parts_.empty() && claimed.seconds < seconds) {
    Amount& newest = parts_.back().amount;
    const Amount taken = take(newest, seconds - claimed.seconds);
    claimed = {claimed.seconds + taken.seconds, claimed.joules + taken.joules};
    if (newest.seconds > 0) break;
    parts_.pop_back();
  }
  return claimed;
}

// A client's last work goes with its counters. It cannot be more than the time that it was unseen.
// Where there is far more than that, others were at work, and it is taken to have gone on as before
// for half of that time. But where a driver has samples, they name all others that were at work.
void Remainder::offer_to_ended(Part& part, std::vector<Charge>& charges) {
  constexpr double least_weight = 0.05;  // for one that was last seen starting up
  const auto is_near = [&](Instant time) {
    return time >= after(part.start, -skew) && time <= after(part.end, skew);
  };
  const auto room = [&](const Ending& ending) {
    if (!is_near(ending.time)) return 0.0;
    return ending.open_seconds * std::min(ending.who.evidence + least_weight, 1.0);
  };
  double all_room = 0;
  double explicable = 0;
  for (const Ending& ending : endings_) {
    all_room += room(ending);
    // One that had only a part of the GPU explains less.
    if (is_near(ending.time)) explicable += ending.unseen_seconds * (0.5 + ending.who.evidence);
  }
  if (all_room <= 0) return;
  double unexplained = 0;
  for (const Part& other : parts_) {
    if (is_near(other.end) && other.is_busy_time)
      unexplained += other.amount.seconds + other.given_seconds;
  }
  const bool has_samples = std::any_of(endings_.begin(), endings_.end(),
                                       [](const Ending& ending) { return ending.was_sampled; });
  const double offered = std::max(part.amount.seconds - (has_samples ? 0 : part.background), 0.0);
  const bool is_alone = unexplained <= explicable &&
                        std::none_of(part.live.begin(), part.live.end(),
                                     [](const Candidate& live) { return live.is_untimed; });
  for (Ending& ending : endings_) {
    const bool takes_all = is_alone || has_samples;
    const double most = takes_all ? ending.open_seconds : room(ending) / 2;
    const double seconds = std::min(offered * room(ending) / all_room, most);
    if (seconds <= 0) continue;
    const Amount share = take(part.amount, seconds);
    part.given_seconds += share.seconds;
    ending.open_seconds = takes_all ? ending.open_seconds - share.seconds : 0;
    charges.push_back({ending.who.group, ending.who.engine, share.seconds, share.joules});
  }
}

// The share of those that were sampled lately and are gone stays nobody's.
void Remainder::offer_to_live(Part& part, std::vector<Charge>& charges) const {
  double all_evidence = 0;
  for (const auto& [group, seconds] : sampled_lately_) all_evidence += seconds;
  for (Candidate& candidate : part.live) {
    const auto lately = sampled_lately_.find(candidate.group);
    if (lately != sampled_lately_.end()) candidate.evidence = lately->second;
  }
  if (part.live.size() == 1 && part.live.front().is_untimed && all_evidence == 0)
    part.live.front().evidence = all_evidence = 1;
  const double offered = part.amount.seconds;
  for (const auto& [group, engine, evidence, is_untimed] : part.live) {
    if (evidence <= 0) continue;
    const Amount share = take(part.amount, offered * evidence / all_evidence);
    charges.push_back({group, engine, share.seconds, share.joules});
  }
}

void Remainder::release(Instant now, std::vector<Charge>& charges) {
  for (Part& part : parts_) {
    if (now - part.end < offer_delay) break;
    if (std::exchange(part.was_offered, true)) continue;
    offer_to_ended(part, charges);
    offer_to_live(part, charges);
  }
  for (; !parts_.empty() && now - parts_.front().end >= longest_wait; parts_.pop_front()) {
    const Part& part = parts_.front();
    charges.push_back({{}, {}, part.is_busy_time ? part.amount.seconds : 0, part.amount.joules});
  }
  std::erase_if(endings_, [&](const Ending& ending) { return now - ending.time > longest_wait; });
}

bool Remainder::has_ending_after(Instant time) const {
  return !endings_.empty() && endings_.back().time > time;
}

double Remainder::waiting_seconds() const {
  double seconds = 0;
  for (const Part& part : parts_) seconds += part.is_busy_time ? part.amount.seconds : 0;
  return seconds;
}

}  // namespace gputally
