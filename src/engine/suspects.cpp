#include "engine/suspects.h"

#include <cmath>

namespace gputally {
namespace {

constexpr Seconds record_memory = std::chrono::minutes(5);

// The first trial is at once, since two calls may have been under way and one is then innocent.
Seconds delay_after(unsigned failures) {
  constexpr double longest = 15;
  return Seconds{failures <= 1 ? 0 : std::min(std::exp2(failures - 1), longest)};
}

}  // namespace

void Suspects::accuse(const Key& key, Missing why, Instant now) {
  Suspect& suspect = suspects_[key];
  if (!suspect.why) suspect = {std::move(why), now, suspect.failures + 1};
}

void Suspects::acquit(const Key& key, Instant now) {
  Suspect& suspect = suspects_.at(key);
  suspect.why.reset();
  suspect.since = now;
}

void Suspects::retry_later(const Key& key, Instant now) {
  Suspect& suspect = suspects_.at(key);
  suspect.since = now;
  suspect.was_tried = true;
  ++suspect.failures;
}

void Suspects::forget_old(Instant now) {
  std::erase_if(suspects_, [&](const auto& entry) {
    return !entry.second.why && now - entry.second.since > record_memory;
  });
}

const Missing* Suspects::find(const Key& key) const {
  const auto found = suspects_.find(key);
  return found == suspects_.end() || !found->second.why ? nullptr : &*found->second.why;
}

std::set<std::string> Suspects::steps() const {
  std::set<std::string> names;
  for (const auto& [key, suspect] : suspects_) {
    if (suspect.why && key.second == Lane::main) names.insert(key.first);
  }
  return names;
}

bool Suspects::is_in_doubt() const {
  const auto aside = std::count_if(suspects_.begin(), suspects_.end(),
                                   [](const auto& entry) { return entry.second.why.has_value(); });
  return aside > 1 && next_trial(true);
}

std::optional<std::pair<Suspects::Key, Instant>> Suspects::next_trial(bool first_only) const {
  std::optional<std::pair<Key, Instant>> next;
  for (const auto& [key, suspect] : suspects_) {
    if (!suspect.why || (first_only && suspect.was_tried)) continue;
    const Instant due = after(suspect.since, delay_after(suspect.failures));
    if (!next || due < next->second) next = {key, due};
  }
  return next;
}

}  // namespace gputally
