// Runs the real engine and the real readers with no threads, on a clock that the test moves.
#pragma once

#include "engine/engine.h"
#include "runtime/direct_reader.h"
#include "tests/support/page.h"
#include "workloads/process_table.h"

namespace gputally::test {

// A scripted call throws these to end its helper, or never to return.
struct Crash {};
struct Hang {};

class VirtualRuntime {
 public:
  // Each tick reads both lanes, and each scrape reads afresh, so that a test controls every
  // reading.
  static Policy in_step(std::size_t max_groups = 64) {
    return {.max_groups = max_groups,
            .longest_background_interval = Seconds{1},
            .freshness = Seconds{0},
            .is_adaptive = false};
  }

  explicit VirtualRuntime(const Policy& policy = in_step()) : policy_(policy), engine_(policy) {}

  // Of several sources that see one GPU, the first added leads.
  void add(SourceRecipe source);
  void add(const Device& device, const std::string& source = "test");

  // Lets time pass in which nothing is run, as during a call or while the system sleeps.
  void wait(double seconds) { now_ = after(now_, Seconds{seconds}); }
  // Each waits one interval, then runs what is due.
  void tick(int times = 1);
  // Follows the plan for this long.
  void run_for(double seconds);
  View view(Seconds patience = read_deadline, bool closes_books = false);
  Page scrape(bool name_gpus = false) { return Page(view(), name_gpus); }

  Instant now() const { return now_; }
  std::size_t dropped();
  // How many log entries hold this text.
  std::size_t logged(std::string_view text) const;
  std::size_t live_readers() const { return readers_.size(); }

  std::shared_ptr<ProcessTable> processes =
      std::make_shared<ProcessTable>(Roots{}, WorkloadSettings{});
  std::function<void()> before_job = [] {};
  double helper_bytes = 0;
  bool hung_helpers_survive = false;
  std::size_t unkillable = 0;

 private:
  using ReaderKey = std::pair<SourceId, ReaderId>;

  // Returns when the plan wants to be asked again; `now` if it ran a job.
  Instant step();
  void run_what_is_due();
  void run(const Job& job);

  Policy policy_;
  Engine engine_;
  Instant now_{std::chrono::hours(1)};
  std::vector<SourceRecipe> sources_;
  std::map<ReaderKey, DirectReader> readers_;
  std::set<ReaderKey> hung_;
  std::vector<std::string> log_;
};

}  // namespace gputally::test
