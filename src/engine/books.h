// Makes one GPU's totals agree with its clients', and divides its busy time and energy among them.
// The two are read at different moments, so a window of clients waits until the GPU's figures for
// the same time are known.
#pragma once

#include "engine/idle_power.h"
#include "engine/remainder.h"
#include "engine/shortfall.h"
#include "engine/statement.h"
#include "engine/timeline.h"

namespace gputally {

class Books {
 public:
  // What one statement adds to the GPU's own totals. A method is set if the probe owns that total.
  struct Entry {
    Instant time;
    State state = State::awake;
    std::optional<Method> busy_method;
    std::optional<Method> energy_method;
    std::optional<double> busy_seconds;
    std::optional<double> joules;
    bool is_busy_of_clients = false;               // the GPU has no figure of its own
    std::map<std::string, double> engine_seconds;  // where it has one for a video engine
    std::optional<double> watts;
    std::optional<double> limit_watts;
  };

  // Every joule that was entered or missed comes out in a charge exactly once.
  struct Settlement {
    std::vector<Charge> charges;  // their seconds are beyond what counters have shown
    Shortfall::Missed missed;
  };

  void add(const Entry& entry);
  void add(ClientWindow window);
  Settlement settle(Instant now);
  // Waits no longer for late counters.
  Settlement close();

  std::optional<double> idle_watts() const { return idle_power_.watts(); }
  bool has_busy_figure() const { return busy_method_.has_value(); }
  bool has_unexplained_work() const { return remainder_.waiting_seconds() > 0.3; }
  // Who kept the GPU busy in about the last two seconds.
  const std::optional<BusyWindow>& latest_use() const { return latest_use_; }

 private:
  // The GPU's own figures for a window.
  struct Figures {
    double busy_seconds = 0;
    double joules = 0;
    double metered_seconds = 0;  // for which the joules stand
    double unsampled_seconds = 0;
  };

  bool is_known(Instant time, Instant now) const;
  Figures take_until(Instant end);
  void settle(ClientWindow window, Settlement& out);
  void charge_samples_as_they_are(ClientWindow& window, Settlement& out);
  double most_joules(double working_seconds, double span, double joules) const;
  void divide(const ClientWindow& window, const Figures& figures, Settlement& out);
  void add_idle_energy(double joules, const Figures& figures, Settlement& out);
  void note_use(const ClientWindow& window, const std::vector<Charge>& charges);

  std::optional<Method> busy_method_;  // empty while the GPU has no figure of its own
  std::optional<Method> energy_method_;
  Timeline busy_;
  Timeline joules_;
  Timeline metered_;
  Timeline unsampled_;
  std::optional<Instant> entered_at_;  // of the last entry with energy
  double powered_seconds_ = 0;         // not yet in `metered_`
  State last_state_ = State::awake;
  bool has_joint_entries_ = false;  // busy time and energy come in one statement
  double highest_watts_ = 0;
  std::optional<double> limit_watts_;
  std::map<std::string, double>
      video_seconds_;  // by engine: counted by the GPU, and not shared out

  std::vector<ClientWindow> windows_;
  std::optional<Instant> settled_until_;
  IdlePower idle_power_;
  Shortfall shortfall_;
  Remainder remainder_;
  double idle_seconds_ = 0;       // by the GPU's own figure, and not yet charged
  double overdrawn_seconds_ = 0;  // counted by clients before the GPU's figure showed them

  std::map<Group, BusyWindow::Use> use_;
  std::optional<Instant> use_since_;
  std::optional<BusyWindow> latest_use_;
};

}  // namespace gputally
