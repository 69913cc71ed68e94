// All of the exporter's state. Events go in; jobs, a plan and views come out. It has no thread,
// reads no clock and does no I/O: each call is told the time. One thread at a time.
#pragma once

#include <deque>

#include "engine/allocations.h"
#include "engine/health.h"
#include "engine/source_state.h"

namespace gputally {

struct Scrape {
  Instant asked_at;
  std::string only_gpu;  // empty for all
  bool wants_trends = false;
  std::optional<Instant> last_view;  // when this scraper last took one, if that is known
  bool is_passive = false;           // it asks for no reading, so none is late
  bool closes_books = false;         // what still waits for an owner is settled at once
};

class Engine {
 public:
  explicit Engine(const Policy& policy) : policy_(policy) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Earlier sources lead later ones where both see a GPU.
  SourceId add_source(std::string name, bool has_helper);

  void apply(Event event, Instant now);
  // How many of the source's helpers were killed and still exist.
  void set_unkillable(SourceId source, std::size_t count);

  // Notices what has become overdue, and says what to do. Each log entry is given once.
  Plan plan(Instant now);
  // The job that has waited longest, which counts as begun.
  std::optional<Job> take_job(Instant now);

  // A scrape asks, waits until it is answered or out of patience, and takes a view.
  void ask(const Scrape& scrape);
  bool is_answered(const Scrape& scrape, Instant now) const;
  View view(const Scrape& scrape, Instant now);

  // Every source's first discovery is done, or has failed.
  bool has_discovered() const;
  // And each probe has been read in full, or cannot be.
  bool is_primed() const;
  bool has_gpus() const;

 private:
  void learn_scrape_interval(const Scrape& scrape);
  void assign_holders(Instant now);
  std::optional<std::size_t> missing_gpus() const;

  Policy policy_;
  Plan plan_;
  Accounts accounts_;
  Allocations allocations_;
  Health health_;
  std::deque<SourceState> sources_;
  Instant tidy_at_;
  std::optional<Instant> scraped_at_;
  Seconds scrape_interval_{};  // the longest of late
  Instant scrape_interval_seen_at_;
  bool has_said_if_no_gpu_ = false;
};

}  // namespace gputally
