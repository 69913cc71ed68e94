#include "tests/support/virtual_runtime.h"

namespace gputally::test {

void VirtualRuntime::add(SourceRecipe source) {
  engine_.add_source(source.name, source.needs_helper);
  sources_.push_back(std::move(source));
}

void VirtualRuntime::add(const Device& device, const std::string& source) {
  add({source, [device] { return std::make_unique<FixedSource>(std::vector{device}); }});
}

void VirtualRuntime::run(const Job& job) {
  before_job();
  const ReaderKey key{job.source, job.reader};
  const SourceRecipe& source = sources_.at(job.source);
  const auto report = [&](Event event) {
    event.source = job.source;
    event.reader = job.reader;
    if (source.needs_helper) event.helper_bytes = helper_bytes;
    name_clients(event, *processes);
    engine_.apply(std::move(event), now_);
  };
  try {
    readers_.try_emplace(key, source.make, [this] { return now_; }).first->second.run(job, report);
  } catch (const Crash&) {
    report({HelperDied{"ended with signal 11"}});
  } catch (const Hang&) {
    hung_.insert(key);
  }
}

Instant VirtualRuntime::step() {
  for (SourceId source = 0; source < sources_.size(); ++source)
    engine_.set_unkillable(source, unkillable);
  const Plan plan = engine_.plan(now_);
  for (const LogEntry& entry : plan.log) log_.push_back(entry.text);
  for (const ReaderKey& key : plan.readers_to_end) {
    readers_.erase(key);
    if (hung_.erase(key) > 0 && hung_helpers_survive) ++unkillable;
  }
  if (!plan.readers_to_end.empty()) return now_;
  if (!plan.has_job) return plan.wake_at;
  run(engine_.take_job(now_).value());
  return now_;
}

void VirtualRuntime::run_what_is_due() {
  while (step() <= now_) {
  }
}

void VirtualRuntime::tick(int times) {
  for (int i = 0; i < times; ++i) {
    wait(policy_.tick_interval.count());
    run_what_is_due();
  }
}

void VirtualRuntime::run_for(double seconds) {
  for (const Instant end = after(now_, Seconds{seconds}); now_ < end;) {
    const Instant wake_at = step();
    now_ = std::max(now_, std::min(wake_at, end));
  }
}

View VirtualRuntime::view(Seconds patience, bool closes_books) {
  now_ += std::chrono::nanoseconds(1);  // no two readings share an instant
  const Scrape scrape{.asked_at = now_, .closes_books = closes_books};
  const Instant deadline = after(now_, patience);
  engine_.ask(scrape);
  while (now_ < deadline) {
    const Instant wake_at = step();
    if (wake_at > now_ && engine_.is_answered(scrape, now_)) break;
    now_ = std::max(now_, std::min(wake_at, deadline));
  }
  return engine_.view(scrape, now_);
}

std::size_t VirtualRuntime::dropped() {
  double count = 0;
  for (const Sample& sample : engine_.view({now_}, now_).host.samples) {
    if (sample.key.metric == Metric("gputally_dropped_values_total")) count += sample.value;
  }
  return static_cast<std::size_t>(count);
}

std::size_t VirtualRuntime::logged(std::string_view text) const {
  return static_cast<std::size_t>(std::count_if(
      log_.begin(), log_.end(), [&](const std::string& entry) { return contains(entry, text); }));
}

}  // namespace gputally::test
