// One probe as the engine knows it: when it is due, the call that it is in, and what it cannot
// read.
#pragma once

#include "engine/account.h"
#include "engine/fault_log.h"
#include "engine/meter.h"
#include "engine/pace.h"
#include "engine/sleep_gate.h"

namespace gputally {

// The running totals of one source's calls.
struct CallTotals {
  double reads = 0;
  double failures = 0;
  double dropped = 0;
  Seconds read_time{};
};

class ProbeState {
 public:
  // What it shares with the other probes of its source.
  struct Shared {
    std::string source;
    Policy policy;
    Seconds scrape_interval = usual_scrape_interval;
    CallTotals totals;
    // Time that the source's helper has spent on calls that came back in time. What a probe has
    // waited in line behind those is no gap in its readings.
    Seconds served{};
  };

  ProbeState(ProbeId id, Shared& shared, Plan& plan, Instant now);

  const ProbeId& id() const { return id_; }
  const Device& device() const { return device_; }
  bool is_gpu() const { return id_.lane == Lane::main && !id_.gpu.empty(); }

  // A presumed device was only expected, and leaves no trace if it turns out not to be ours.
  void attach(Device device, Account& account, bool is_presumed, Instant now);
  void detach(Instant now);
  bool is_attached() const { return account_ != nullptr; }
  bool is_presumed() const { return is_presumed_; }

  // What it waits for.
  Instant tick_due() const { return pace_.due(); }
  std::optional<Instant> full_wanted_since() const { return full_wanted_since_; }
  bool wants_release() const { return wants_release_; }
  Seconds waited() const { return shared_.served - served_at_last_reading_; }
  // Empty until its present reader has read it.
  std::optional<Seconds> cost() const { return cost_; }

  // A call is issued, begins when those before it in its job are done, and ends in one of three
  // ways.
  ReadCall issue(Depth depth, Instant now);
  void begin(Instant now);
  void finish(ProbeRead read);
  void fail(Cause cause, std::string detail, Instant now);
  // Its reader has ended, with any call of its own.
  void lose_reader();

  bool is_in_call() const { return call_.has_value(); }
  std::optional<Instant> running_since() const { return call_ ? call_->begun_at : std::nullopt; }
  bool is_overdue() const { return call_ && call_->hung_at; }
  // Notices that the call is overdue. Returns whether it is so late that a helper counts as hung.
  bool watch(Instant now);

  // After any reading of its GPU, which may end its rest or call for quick ticks.
  void reconsider(Instant now);

  // It cannot be called at all for now.
  void lose(Missing why, Instant now, bool is_logged = true);
  const std::optional<Missing>& loss() const { return loss_; }
  // Of a probe that gives no answer, in place of all that it reads.
  Missing missing_all(Cause cause, std::string detail) const;

  // A scrape asks for a full reading, unless one is fresh or under way.
  void ask(Instant asked_at);
  bool is_answered(Instant asked_at) const;
  bool has_full_reading() const { return last_full_.has_value(); }
  Instant created_at() const { return created_at_; }

  const std::vector<Missing>& absences() const { return absences_; }
  bool sees_clients() const { return sees_clients_; }

 private:
  struct PendingCall {
    Depth depth = Depth::tick;  // as wanted, before the sleep gate
    bool is_tick = false;
    bool is_release = false;
    std::optional<Instant> begun_at;
    std::optional<Instant> hung_at;  // set once it is overdue
  };

  bool has_reading_for(Instant asked_at) const;
  void take(ProbeRead read, const PendingCall& call);
  void take_loss(Missing why, Reading reading, Instant now, bool is_logged);

  const ProbeId id_;
  Shared& shared_;
  Plan& plan_;
  const Instant created_at_;
  Device device_;
  Account* account_ = nullptr;
  bool is_presumed_ = false;

  Pace pace_;
  Seconds slack_{};  // the pace's greatest since the last reading
  Instant changing_until_;
  std::optional<Instant> full_wanted_since_;
  bool wants_release_ = false;
  std::optional<PendingCall> call_;
  std::optional<Instant> last_full_;
  bool is_settled_ = false;
  std::optional<Seconds> cost_;
  Seconds glance_cost_{};
  Instant read_at_;
  Instant sampled_at_;  // by more than a glance
  Seconds served_at_last_reading_;

  std::optional<std::uint64_t> instance_;
  Meter meter_;
  SleepGate gate_;

  std::optional<Missing> loss_;
  std::vector<Missing> absences_;  // of the last complete reading
  bool sees_clients_ = false;
  bool has_brief_gauges_ = false;  // and it never suspends
  FaultLog loss_log_;
  FaultLog absence_log_;
};

}  // namespace gputally
