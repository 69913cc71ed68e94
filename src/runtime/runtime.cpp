#include "runtime/runtime.h"

#include <deque>
#include <list>

#include "engine/engine.h"
#include "host/thread.h"
#include "runtime/crew.h"
#include "runtime/readers.h"

namespace gputally {

// One lock guards the engine and the crew. Nothing that can block is done under it.
class Runtime::Core : public std::enable_shared_from_this<Core> {
 public:
  using Lock = Crew::Lock;

  Core(std::vector<SourceRecipe> sources, const Policy& policy,
       std::shared_ptr<ProcessTable> processes, std::shared_ptr<Launcher> launcher)
      : engine(policy), processes_(std::move(processes)), launcher_(std::move(launcher)) {
    for (SourceRecipe& recipe : sources) {
      const Readers& added = readers_.emplace_back(std::move(recipe), launcher_);
      engine.add_source(added.name(), added.has_helper());
    }
  }

  void schedule() {
    Lock lock(mutex);
    while (!is_stopping_) {
      const bool has_unkillable = count_unkillable();
      scheduler_wakes_at_ = Instant::min();
      Instant wake_at = follow_plan(lock);
      if (has_unkillable || has_killed_)
        wake_at = std::min(wake_at, after(Clock::now(), Seconds{0.2}));
      if (flush_log(lock) || is_stopping_) continue;
      scheduler_wakes_at_ = std::min(wake_at, after(Clock::now(), longest_tick));
      scheduler_.wait_until(lock, scheduler_wakes_at_);
    }
    clean_up(lock);
  }

  // While it waits, the caller stands in for the scheduler, which spares waking that.
  bool wait_until(Lock& lock, Instant deadline, const std::function<bool()>& holds) {
    const auto waiter = waiters_.insert(waiters_.end(), &holds);
    while (!is_stopping_ && !holds() && Clock::now() < deadline) {
      const Instant wake_at = std::min(follow_plan(lock), after(Clock::now(), Seconds{0.05}));
      if (!flush_log(lock) && !holds()) progress_.wait_until(lock, std::min(wake_at, deadline));
    }
    waiters_.erase(waiter);
    if (!is_stopping_) hand_over(lock);
    return holds();
  }

  bool stop(Seconds patience) {
    Lock lock(mutex);
    is_stopping_ = true;
    crew_.stop();
    for (Readers& readers : readers_) readers.end_all();
    scheduler_.notify_one();
    progress_.notify_all();
    return progress_.wait_for(lock, patience, [this] { return is_clean_ && crew_.size() == 0; });
  }

  std::mutex mutex;
  Engine engine;
  const Instant discovery_due = after(Clock::now(), read_deadline);

 private:
  // Returns when it must be called again.
  Instant follow_plan(Lock& /*held*/) {
    const Instant now = Clock::now();
    Plan plan = engine.plan(now);
    for (const auto& [source, reader] : plan.readers_to_end) readers_[source].end(reader);
    has_killed_ = has_killed_ || (launcher_ && !plan.readers_to_end.empty());
    std::move(plan.log.begin(), plan.log.end(), std::back_inserter(log_));
    if (!plan.has_job) return plan.wake_at;
    crew_.rouse(now, [self = shared_from_this()] { self->serve(); });
    return std::min(plan.wake_at, after(now, Crew::patience));
  }

  // Follows the plan once, and leaves the rest to whoever keeps watch.
  void hand_over(Lock& lock) {
    const Instant wake_at = follow_plan(lock);
    if (has_killed_ || (waiters_.empty() && wake_at < scheduler_wakes_at_)) scheduler_.notify_one();
    flush_log(lock);
  }

  // Returns whether it let go of the lock.
  bool flush_log(Lock& lock) {
    if (log_.empty()) return false;
    const auto entries = std::exchange(log_, {});
    lock.unlock();
    for (const auto& [level, text] : entries) log_line(level, "{}", text);
    lock.lock();
    return true;
  }

  bool count_unkillable() {
    if (!launcher_) return false;
    has_killed_ = false;
    bool is_any = false;
    for (SourceId source = 0; source < readers_.size(); ++source) {
      const std::size_t count = launcher_->count_unkillable(readers_[source].name());
      engine.set_unkillable(source, count);
      is_any = is_any || count > 0;
    }
    return is_any;
  }

  void serve() {
    Lock lock(mutex);
    crew_.serve(lock, [&] { return work(lock); });
    progress_.notify_all();
  }

  bool work(Lock& lock) {
    const auto job = engine.take_job(Clock::now());
    if (!job) return false;
    Readers& readers = readers_[job->source];
    auto reader = readers.find_or_make(job->reader);
    if (waiters_.empty()) hand_over(lock);  // for this job's deadline, and the jobs behind it
    lock.unlock();
    readers.run(*reader, *job, [&](Event event) { report(*job, std::move(event)); });
    reader.reset();
    lock.lock();
    if (waiters_.empty() && !is_stopping_) hand_over(lock);
    return true;
  }

  void report(const Job& job, Event event) {
    event.source = job.source;
    event.reader = job.reader;
    name_clients(event, *processes_);
    const bool is_reading = std::holds_alternative<ProbeRead>(event.what);
    Lock lock(mutex);
    if (is_stopping_) return;
    engine.apply(std::move(event), Clock::now());
    if (!is_reading) hand_over(lock);
    const bool is_news = !is_reading || std::any_of(waiters_.begin(), waiters_.end(),
                                                    [](const auto* holds) { return (*holds)(); });
    lock.unlock();
    if (is_news) progress_.notify_all();
  }

  void clean_up(Lock& lock) {
    lock.unlock();
    for (Readers& readers : readers_) readers.destroy_ended();
    lock.lock();
    // Killed helpers mostly go at once, and none then outlasts the program.
    for (int tries = 0; tries < 50 && count_unkillable(); ++tries)
      scheduler_.wait_for(lock, std::chrono::milliseconds(2));
    is_clean_ = true;
    progress_.notify_all();
  }

  const std::shared_ptr<ProcessTable> processes_;
  const std::shared_ptr<Launcher> launcher_;
  std::deque<Readers> readers_;  // by source
  Crew crew_;
  std::vector<LogEntry> log_;

  std::condition_variable scheduler_;
  Instant scheduler_wakes_at_;
  std::condition_variable progress_;
  std::list<const std::function<bool()>*> waiters_;
  bool has_killed_ = false;
  bool is_stopping_ = false;
  bool is_clean_ = false;
};

Runtime::Runtime(std::vector<SourceRecipe> sources, const Policy& policy,
                 std::shared_ptr<ProcessTable> processes, std::shared_ptr<Launcher> launcher)
    : core_(std::make_shared<Core>(std::move(sources), policy, std::move(processes),
                                   std::move(launcher))) {
  start_thread("scheduler", [core = core_] { core->schedule(); });
}

Runtime::~Runtime() { stop(Seconds{0.3}); }

bool Runtime::is_ready() {
  const std::lock_guard lock(core_->mutex);
  return Clock::now() >= core_->discovery_due || core_->engine.has_discovered();
}

bool Runtime::wait_for_discovery(Seconds patience) {
  Core::Lock lock(core_->mutex);
  return core_->wait_until(lock, after(Clock::now(), patience),
                           [&] { return core_->engine.has_discovered(); });
}

bool Runtime::wait_until_primed(Seconds patience) {
  Core::Lock lock(core_->mutex);
  return core_->wait_until(lock, after(Clock::now(), patience),
                           [&] { return core_->engine.is_primed(); });
}

bool Runtime::has_gpus() {
  const std::lock_guard lock(core_->mutex);
  return core_->engine.has_gpus();
}

View Runtime::scrape(const ViewWish& wish) {
  const Seconds patience = std::min(wish.patience, read_deadline);
  const Scrape scrape{Clock::now(),   wish.only_gpu, wish.wants_trends,
                      wish.last_view, false,         wish.closes_books};
  Engine& engine = core_->engine;
  Core::Lock lock(core_->mutex);
  if (scrape.asked_at < core_->discovery_due) {
    core_->wait_until(lock, std::min(core_->discovery_due, after(scrape.asked_at, patience / 2)),
                      [&] { return engine.has_discovered(); });
  }
  engine.ask(scrape);
  core_->wait_until(lock, after(scrape.asked_at, patience),
                    [&] { return engine.is_answered(scrape, Clock::now()); });
  return engine.view(scrape, Clock::now());
}

View Runtime::last_view() {
  const std::lock_guard lock(core_->mutex);
  const Instant now = Clock::now();
  return core_->engine.view({.asked_at = now, .is_passive = true}, now);
}

bool Runtime::stop(Seconds patience) { return core_->stop(patience); }

}  // namespace gputally
