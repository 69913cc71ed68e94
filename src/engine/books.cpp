#include "engine/books.h"

#include <algorithm>

namespace gputally {
namespace {

// The GPU's figures wait for the next window of clients, which a rest can delay.
constexpr Seconds figure_patience{15};
// A window waits for the GPU's next figures, which the longest interval can delay.
constexpr Seconds window_patience{130};
// The probes of one tick are not read at quite the same moment.
constexpr Seconds same_tick{0.02};

}  // namespace

// A counter is not read during a rest, and then tells of all of it at once. Samples go on.
void Books::add(const Entry& entry) {
  const auto is_told = [&](std::optional<Method> method) {
    return method == Method::sampled || entry.state == State::awake ||
           entry.state == State::suspended;
  };
  highest_watts_ = std::max(highest_watts_, entry.watts.value_or(0));
  if (entry.limit_watts) limit_watts_ = entry.limit_watts;
  for (const auto& [engine, seconds] : entry.engine_seconds)
    video_seconds_[engine] = std::min(video_seconds_[engine] + seconds, 30.0);

  const bool gives_busy = entry.busy_method && !entry.is_busy_of_clients;
  if (entry.busy_method) busy_method_ = gives_busy ? entry.busy_method : std::nullopt;
  if (gives_busy && is_told(busy_method_)) busy_.add(entry.time, entry.busy_seconds.value_or(0));
  if (!entry.energy_method) return;

  energy_method_ = entry.energy_method;
  has_joint_entries_ = gives_busy;
  const Seconds span = entry.time - std::exchange(entered_at_, entry.time).value_or(entry.time);
  const bool is_measured =
      std::exchange(last_state_, entry.state) == State::awake && entry.state == State::awake;
  if (entry.state != State::suspended) powered_seconds_ += span.count();
  if (has_joint_entries_) {
    if (is_measured && entry.watts && entry.busy_seconds == 0.0 && span >= Seconds{0.2})
      idle_power_.guess(*entry.watts);
    idle_power_.observe(span, entry.busy_seconds.value_or(span.count()),
                        is_measured ? entry.joules : std::nullopt);
  }
  if (!is_told(energy_method_)) return;
  joules_.add(entry.time, entry.joules.value_or(0));
  // A counter that stands still tells of this time later.
  const bool is_paid = entry.joules > 0 || energy_method_ == Method::sampled;
  const double powered = is_paid ? std::exchange(powered_seconds_, 0) : 0;
  metered_.add(entry.time, entry.joules > 0 ? powered : 0);
  unsampled_.add(entry.time, is_measured ? 0 : span.count());
}

void Books::add(ClientWindow window) {
  constexpr std::size_t most_waiting = 64;
  if (windows_.size() < most_waiting) return windows_.push_back(std::move(window));
  windows_.back().extend(std::move(window));
}

bool Books::is_known(Instant time, Instant now) const {
  const auto reaches = [&](const Timeline& timeline) {
    const auto known = timeline.known_until();
    return !known || *known >= after(time, -same_tick) || now - *known > window_patience;
  };
  return reaches(busy_) && reaches(joules_);
}

Books::Figures Books::take_until(Instant end) {
  settled_until_ = end;
  return {busy_.take_until(end), joules_.take_until(end), metered_.take_until(end),
          unsampled_.take_until(end)};
}

// Windows that one reading of the GPU covers are settled as one, since nothing finer is known.
Books::Settlement Books::settle(Instant now) {
  Settlement out;
  const auto give_up_until = [&](Instant end) {
    const Figures figures = take_until(end);
    if (figures.busy_seconds + figures.joules > 0)
      out.charges.push_back({{}, {}, figures.busy_seconds, figures.joules});
  };
  const auto unknown = std::find_if(windows_.begin(), windows_.end(),
                                    [&](const auto& window) { return !is_known(window.end, now); });
  if (unknown != windows_.begin()) {
    ClientWindow window = std::move(windows_.front());
    std::for_each(windows_.begin() + 1, unknown,
                  [&](ClientWindow& next) { window.extend(std::move(next)); });
    windows_.erase(windows_.begin(), unknown);
    if (settled_until_ < window.start) give_up_until(window.start);
    settle(std::move(window), out);
  } else if (windows_.empty() && settled_until_ < after(now, -figure_patience)) {
    give_up_until(after(now, -figure_patience));
    remainder_.release(now, out.charges);
  }
  return out;
}

// What the GPU has told since its clients were last read may be the last work of one that ended.
Books::Settlement Books::close() {
  Settlement out;
  if (!settled_until_) return out;
  const Instant start = *settled_until_;
  const auto end = busy_.known_until();
  if (windows_.empty() && end > start && remainder_.has_ending_after(after(start, Seconds{-1})))
    settle({start, *end}, out);
  remainder_.release(after(start, std::chrono::hours(1)), out.charges);
  return out;
}

void Books::settle(ClientWindow window, Settlement& out) {
  Figures figures = take_until(window.end);
  double proven = 0;
  for (const auto& [group, work] : window.groups) proven = std::max(proven, work.proven_seconds);
  if (!has_joint_entries_ && energy_method_) {
    idle_power_.observe(
        Seconds{window.span()}, std::max(figures.busy_seconds, proven),
        figures.unsampled_seconds > 0 ? std::nullopt : std::optional(figures.joules));
  }
  if (busy_method_ == Method::sampled) {
    const double idle_joules = idle_power_.watts_or_guess() * figures.metered_seconds;
    out.missed = shortfall_.advance(
        {window.span(), figures.busy_seconds, proven, std::max(figures.joules - idle_joules, 0.0),
         energy_method_ == Method::sampled ? figures.unsampled_seconds : 0});
    // The rest is sampling noise, which later samples make up for.
    figures.busy_seconds += std::min(out.missed.seconds, figures.unsampled_seconds);
    figures.joules += out.missed.joules;
  }
  for (const auto& [group, work] : window.groups) {
    if (work.seconds > 0) use_[group].seconds += work.seconds;
  }
  charge_samples_as_they_are(window, out);
  const auto earlier = static_cast<std::ptrdiff_t>(out.charges.size());
  divide(window, figures, out);
  remainder_.release(window.end, out.charges);
  std::for_each(out.charges.begin() + earlier, out.charges.end(), [&](const Charge& charge) {
    if (charge.group) shortfall_.spend(charge.seconds);
  });
  note_use(window, out.charges);
}

// Samples of a video engine count as they are, up to the GPU's own figure for it. So do all, on a
// GPU that has no busy time to divide.
void Books::charge_samples_as_they_are(ClientWindow& window, Settlement& out) {
  std::map<std::string, double> wanted;
  for (const auto& [group, work] : window.groups) {
    for (const auto& [engine, seconds] : work.sampled_seconds) {
      if ((engine != work.engine || !busy_method_) && seconds > 0) wanted[engine] += seconds;
    }
  }
  for (const auto& [engine, all] : wanted) {
    double given = std::min(all, window.span());
    if (const auto own = video_seconds_.find(engine); own != video_seconds_.end())
      own->second -= given = std::min(given, own->second);
    for (auto& [group, work] : window.groups) {
      const auto sampled = work.sampled_seconds.find(engine);
      if (!group || sampled == work.sampled_seconds.end()) continue;
      out.charges.push_back({group, engine, given * sampled->second / all});
      work.seconds += out.charges.back().seconds;
      work.sampled_seconds.erase(sampled);
    }
  }
}

// It keeps a noisy meter, or idle power that is not known yet, off the bill of a process that
// hardly worked. Where the GPU states no limit, only work under a hundredth of the time is held
// down.
double Books::most_joules(double working_seconds, double span, double joules) const {
  constexpr double least_sure_share = 0.01;
  if (span <= 0) return 0;
  if (limit_watts_)
    return working_seconds * std::max({*limit_watts_, highest_watts_, joules / span});
  return joules * working_seconds / (least_sure_share * span);
}

void Books::divide(const ClientWindow& window, const Figures& figures, Settlement& out) {
  constexpr double most_overdrawn = 2;
  double counted = 0;
  double on_core = 0;
  bool are_all_counted = true;
  for (const auto& [group, work] : window.groups) {
    counted += work.seconds;
    on_core += work.core_seconds;
    are_all_counted = are_all_counted && work.timing == Timing::counted;
  }
  // Time on a video engine may be what the GPU's figure shows, but hides no compute job.
  const double explained = are_all_counted ? counted : on_core;
  const double gap = (busy_method_ ? figures.busy_seconds : window.span()) - explained;
  const Remainder::Amount claimed = remainder_.claim(std::max(-gap, 0.0));
  double unexplained = 0;
  if (busy_method_) {
    unexplained = std::max(gap - overdrawn_seconds_, 0.0);
    overdrawn_seconds_ =
        std::clamp(overdrawn_seconds_ - gap - claimed.seconds, 0.0, most_overdrawn);
  }

  // Work carries the energy above idle, and idle power for as long as it lasted.
  const double all = counted + unexplained;
  const double working = std::min(all, window.span());
  const double idle_joules =
      idle_power_.watts_or_guess() * std::max(figures.metered_seconds - working, 0.0);
  const double above_idle = std::max(figures.joules - idle_joules, 0.0);
  const double charged = std::min(above_idle, most_joules(working, window.span(), above_idle));
  const double per_second = all > 0 ? charged / all : 0;
  for (const auto& [group, work] : window.groups) {
    if (work.seconds > 0)
      out.charges.push_back({group, {}, 0, work.seconds * (per_second + claimed.joules / counted)});
  }
  remainder_.add(window, {unexplained, unexplained * per_second}, out.charges);

  if (!busy_method_ && all <= 0 && above_idle > 0) {
    remainder_.add_energy_only(window, above_idle);
  } else if (above_idle > charged) {
    out.charges.push_back({.joules = above_idle - charged});
  }
  add_idle_energy(figures.joules - above_idle, figures, out);
}

// Readings that are a little out of step make a busy GPU seem idle for moments, which others undo.
void Books::add_idle_energy(double joules, const Figures& figures, Settlement& out) {
  constexpr double most_skew = 0.5;
  idle_seconds_ = std::clamp(idle_seconds_ + figures.metered_seconds - figures.busy_seconds,
                             -most_skew, figures.metered_seconds + most_skew);
  const double watts = idle_power_.watts_or_guess();
  const double idle = std::clamp(watts * idle_seconds_, 0.0, joules);
  if (idle > 0) {
    idle_seconds_ -= idle / watts;
    out.charges.push_back({.joules = idle, .is_idle_power = true});
  }
  if (joules > idle) out.charges.push_back({.joules = joules - idle});
}

void Books::note_use(const ClientWindow& window, const std::vector<Charge>& charges) {
  constexpr Seconds shortest{1.5};
  for (const Charge& charge : charges) {
    if (!charge.group || charge.seconds + charge.joules <= 0) continue;
    use_[charge.group].seconds += charge.seconds;
    use_[charge.group].joules += charge.joules;
  }
  if (!use_since_) use_since_ = window.start;
  if (latest_use_ && latest_use_->end - latest_use_->start >= shortest &&
      window.end - *use_since_ < shortest)
    return;
  latest_use_ = {*use_since_, window.end, use_};
  if (window.end - *use_since_ < shortest) return;
  use_.clear();
  use_since_ = window.end;
}

}  // namespace gputally
