// The GPU's busy time that no client's counter explains, with its energy. It waits a few seconds
// for a client that is found late, and then goes to its only possible owner, or to nobody.
#pragma once

#include <deque>
#include <vector>

#include "engine/client_window.h"

namespace gputally {

// An empty group means nobody.
struct Charge {
  Group group;
  std::string engine;
  double seconds = 0;
  double joules = 0;
  bool is_idle_power = false;
};

class Remainder {
 public:
  struct Amount {
    double seconds = 0;
    double joules = 0;
  };

  // Call it for every window, also with nothing to add.
  void add(const ClientWindow& window, Amount amount, std::vector<Charge>& charges);
  // For energy in which nobody was seen to work, on a GPU that does not say when it is busy.
  void add_energy_only(const ClientWindow& window, double joules);
  // Takes back the newest seconds, for counters that turn out to explain them.
  Amount claim(double seconds);
  void release(Instant now, std::vector<Charge>& charges);

  double waiting_seconds() const;
  bool has_ending_after(Instant time) const;

 private:
  // One that may own a part. Evidence is in seconds of recent work.
  struct Candidate {
    Group group;
    std::string engine;
    double evidence = 0;
    bool is_untimed = false;
  };
  struct Part {
    Instant start;
    Instant end;
    Amount amount;
    double background = 0;        // the seconds of it that went on before any client ended
    std::vector<Candidate> live;  // present, and without counters
    bool is_busy_time = true;
    bool was_offered = false;
    double given_seconds = 0;  // to clients that had ended
  };
  struct Ending {
    Candidate who;
    Instant time;
    double unseen_seconds = 0;
    bool was_sampled = false;
    double open_seconds = unseen_seconds;  // that it may still be charged for
  };

  static Amount take(Amount& from, double seconds);
  void remember_samples(const ClientWindow& window);
  static std::vector<Candidate> live_candidates(const ClientWindow& window);
  void offer_to_ended(Part& part, std::vector<Charge>& charges);
  void offer_to_live(Part& part, std::vector<Charge>& charges) const;

  std::deque<Part> parts_;
  std::vector<Ending> endings_;
  std::map<Group, double> sampled_lately_;  // seconds, fading
  double background_share_ = 0;
};

}  // namespace gputally
