// The readers of one source: which is in use, when the next may start, and the trials of suspects.
#pragma once

#include <array>

#include "engine/policy.h"
#include "engine/suspects.h"

namespace gputally {

enum class RestartCause { crash, hang, growth, driver };

inline constexpr std::array<std::string_view, 4> restart_cause_names{"crash", "hang", "growth",
                                                                     "driver"};

class Supervisor {
 public:
  Supervisor(SourceId source, Plan& plan) : source_(source), plan_(plan) {}

  // Killed helpers that still exist, as one does that is stuck in the kernel.
  void set_unkillable(std::size_t count) { unkillable_ = count; }
  bool may_start() const;

  // The reader in use. It is running once it has finished a discovery.
  std::optional<ReaderId> reader() const { return reader_; }
  bool is_running() const { return is_running_; }
  ReaderId start(Instant now);
  void set_running() { is_running_ = true; }
  // Ends it because it has nothing to read.
  void retire();
  // Ends it for a fault. Returns how long to wait before the next.
  Seconds replace(RestartCause cause, Instant now);
  // Returns whether it has grown too much.
  bool weigh(double bytes);
  std::optional<double> bytes() const { return bytes_; }
  // How long a library may take to start, which is tens of seconds on some servers.
  Seconds start_patience() const { return start_patience_; }
  void double_start_patience();

  Suspects& suspects() { return suspects_; }
  const Suspects& suspects() const { return suspects_; }
  std::optional<Instant> trial_due() const;
  Job start_trial(Instant now);
  bool is_trial(ReaderId reader) const { return trial_ && trial_->reader == reader; }
  // Returns whether the suspect was acquitted.
  bool follow_trial(const Event& event, Instant now);
  void watch_trial(Instant now);

  double restarts(RestartCause cause) const {
    return restarts_.at(static_cast<std::size_t>(cause));
  }

 private:
  struct Trial {
    ReaderId reader;
    Suspects::Key suspect;
    Instant deadline;
  };

  void count(RestartCause cause) { ++restarts_.at(static_cast<std::size_t>(cause)); }
  std::optional<std::pair<Suspects::Key, Instant>> next_trial() const;
  void end_trial(bool passed, Instant now);

  SourceId source_;
  Plan& plan_;
  ReaderId last_reader_ = 0;
  std::size_t unkillable_ = 0;
  std::array<double, restart_cause_names.size()> restarts_{};

  std::optional<ReaderId> reader_;
  bool is_running_ = false;
  Instant started_at_;
  Seconds back_off_{};
  Seconds start_patience_{15};
  std::optional<double> first_bytes_;
  std::optional<double> bytes_;

  Suspects suspects_;
  std::optional<Trial> trial_;
};

}  // namespace gputally
