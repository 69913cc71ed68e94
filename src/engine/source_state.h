// One source as the engine knows it: its discovery, its probes, and what becomes of them when its
// helper fails.
#pragma once

#include "engine/lineup.h"
#include "engine/supervisor.h"

namespace gputally {

class SourceState {
 public:
  SourceState(SourceId id, std::string name, bool has_helper, const Policy& policy,
              Accounts& accounts, Plan& plan);
  SourceState(const SourceState&) = delete;
  SourceState& operator=(const SourceState&) = delete;

  void apply(Event event, Instant now);
  void set_unkillable(std::size_t count) { supervisor_.set_unkillable(count); }
  void set_scrape_interval(Seconds interval) { shared_.scrape_interval = interval; }
  // Notices what is overdue, and plans when to look again.
  void watch(Instant now);

  // Since when its next job has waited; empty if it has none.
  std::optional<Instant> job_waiting_since(Instant now) const;
  Job take_job(Instant now);

  // An empty `only_gpu` stands for all.
  void ask(Instant asked_at, std::string_view only_gpu);
  bool is_answered(Instant asked_at, Instant now, std::string_view only_gpu) const;
  // Those whose call has run for most of the scrape's time, without an answer.
  void find_late(Instant asked_at, Instant now, std::set<ProbeId>& late) const;
  // Its first discovery is done, or has failed for good.
  bool has_concluded() const { return has_concluded_; }
  bool is_primed() const;
  std::size_t gpus() const;

  // Adds what it cannot read to each device's view, and its own figures to the host's.
  SourceView describe(std::map<std::string, DeviceView>& devices) const;

 private:
  struct PendingDiscovery {
    std::set<std::string> skipped_steps;
    std::string step;  // empty before the first
    Instant step_begun_at;
    std::vector<Device> expected;
    bool is_overdue = false;
  };

  std::optional<Instant> discovery_waiting_since(Instant now) const;
  void take(Discovered discovered, Instant now);
  void take(ProbeRead read, Instant now);
  void reconcile(std::vector<Device> devices, Instant now);
  void attach(Device device, bool is_presumed, Instant now);
  void update_lineup(Instant now);
  const Missing* why_set_aside(const ProbeState& probe) const;
  void set_fault(std::optional<Missing> fault);
  void give_up_on_all(const Missing& fault, Instant now);

  void add_own_figures(const SourceView& view, DeviceView& host) const;

  void watch_discovery(Instant now);
  void watch_the_waiting(Instant now);
  // Sets aside the devices that were being asked. Returns whether there were any.
  bool accuse(Cause cause, const std::string& detail, Instant now);
  void replace_helper(RestartCause cause, const std::string& detail, bool was_idle, Instant now);
  void drop_calls();

  const SourceId id_;
  const bool has_helper_;
  Accounts& accounts_;
  Plan& plan_;
  ProbeState::Shared shared_;
  // A detached one stays while it is in a call, since a second call would get stuck too.
  std::map<ProbeId, ProbeState> probes_;
  Lineup lineup_;
  Supervisor supervisor_;
  // By lane: since when probes have been waiting with no call coming back.
  std::array<std::optional<Instant>, 2> standing_still_since_;
  bool is_recovering_ = false;  // a helper has failed, and the next is expected to work

  Instant discovery_due_ = Instant::min();
  std::optional<PendingDiscovery> discovery_;
  std::map<std::string, Missing> unsearched_;  // the steps that the last discovery skipped, and why
  bool has_concluded_ = false;
  std::optional<Missing> fault_;
  FaultLog fault_log_;
  std::vector<Fact<double>> gauges_;
};

}  // namespace gputally
