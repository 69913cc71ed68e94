// The devices that were being asked when their helper crashed or hung. Each is set aside, so that
// the others go on, and is tried in a helper of its own until it answers.
#pragma once

#include <map>

#include "engine/plan.h"

namespace gputally {

class Suspects {
 public:
  using Key = std::pair<std::string, Lane>;  // with the device's suspect_name

  void accuse(const Key& key, Missing why, Instant now);
  void acquit(const Key& key, Instant now);
  void retry_later(const Key& key, Instant now);
  void forget_old(Instant now);

  // Why it is set aside; null if it is not.
  const Missing* find(const Key& key) const;
  // The names of those in the main lane, which a search must not ask about either.
  std::set<std::string> steps() const;
  // Several are set aside and one has had no trial, so it may be innocent.
  bool is_in_doubt() const;
  // The trial that is due first, and when. `first_only` leaves out those that have failed one.
  std::optional<std::pair<Key, Instant>> next_trial(bool first_only) const;

 private:
  struct Suspect {
    std::optional<Missing> why;  // empty once acquitted
    Instant since;               // of the last accusation, trial or acquittal
    unsigned failures = 0;       // kept for a while, for a device that fails only now and then
    bool was_tried = false;
  };

  std::map<Key, Suspect> suspects_;
};

}  // namespace gputally
