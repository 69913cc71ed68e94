#include "engine/engine.h"

#include <utility>

namespace gputally {

SourceId Engine::add_source(std::string name, bool has_helper) {
  sources_.emplace_back(sources_.size(), std::move(name), has_helper, policy_, accounts_, plan_);
  return sources_.size() - 1;
}

void Engine::apply(Event event, Instant now) {
  auto* read = std::get_if<ProbeRead>(&event.what);
  if (read != nullptr) health_.observe(*read, now);
  if (read != nullptr && read->reading.holdings) {
    allocations_.take(event.source, std::move(*read->reading.holdings), now);
    assign_holders(now);
  }
  SourceState& source = sources_.at(event.source);
  source.apply(std::move(event), now);
}

void Engine::assign_holders(Instant now) {
  const Seconds interval = scrape_interval_ > Seconds{} ? scrape_interval_ : usual_scrape_interval;
  allocations_.assign(accounts_, {policy_.max_groups, interval}, now, plan_);
}

void Engine::set_unkillable(SourceId source, std::size_t count) {
  sources_.at(source).set_unkillable(count);
}

Plan Engine::plan(Instant now) {
  plan_.wake_at = Instant::max();
  for (SourceState& source : sources_) {
    source.watch(now);
    plan_.has_job = plan_.has_job || source.job_waiting_since(now);
  }
  if (now >= tidy_at_) {
    for (auto& [gpu, account] : accounts_) account.forget_old(now);
    std::erase_if(accounts_, [&](const auto& entry) {
      if (entry.second.is_empty()) health_.discharge(entry.first);
      return entry.second.is_empty();
    });
    assign_holders(now);
    tidy_at_ = after(now, Seconds{10});
  }
  if (!has_said_if_no_gpu_ && has_discovered()) {
    has_said_if_no_gpu_ = true;
    if (!has_gpus()) {
      plan_.log.push_back(
          {LogLevel::warn, "no GPU found; run with --demo to see a simulated machine"});
    }
  }
  return std::exchange(plan_, {});
}

std::optional<Job> Engine::take_job(Instant now) {
  SourceState* first = nullptr;
  Instant first_since = Instant::max();
  for (SourceState& source : sources_) {
    const auto since = source.job_waiting_since(now);
    if (!since || *since >= first_since) continue;
    first = &source;
    first_since = *since;
  }
  return first == nullptr ? std::nullopt : std::optional(first->take_job(now));
}

void Engine::learn_scrape_interval(const Scrape& scrape) {
  const Instant now = scrape.asked_at;
  const auto anyones = std::exchange(scraped_at_, now);
  if (!anyones) return;
  const Seconds gap = scrape.last_view ? now - *scrape.last_view
                                       : std::min<Seconds>(now - *anyones, usual_scrape_interval);
  if (gap < 0.9 * scrape_interval_ && now - scrape_interval_seen_at_ < 2 * scrape_interval_) return;
  scrape_interval_ = gap;
  scrape_interval_seen_at_ = now;
  for (SourceState& source : sources_) source.set_scrape_interval(gap);
}

void Engine::ask(const Scrape& scrape) {
  if (scrape.only_gpu.empty() && !scrape.wants_trends) learn_scrape_interval(scrape);
  for (SourceState& source : sources_) source.ask(scrape.asked_at, scrape.only_gpu);
}

bool Engine::is_answered(const Scrape& scrape, Instant now) const {
  return std::all_of(sources_.begin(), sources_.end(), [&](const SourceState& source) {
    return source.is_answered(scrape.asked_at, now, scrape.only_gpu);
  });
}

View Engine::view(const Scrape& scrape, Instant now) {
  if (allocations_.has_unresolved()) assign_holders(now);  // its GPU may have just been read
  Account& host = accounts_.try_emplace("", "").first->second;
  std::map<std::string, DeviceView> devices;
  for (const auto& [gpu, account] : accounts_) {
    if (scrape.only_gpu.empty() || gpu == scrape.only_gpu) devices[gpu];
  }
  View view{now};
  std::set<ProbeId> late;
  for (const SourceState& source : sources_) {
    view.sources.push_back(source.describe(devices));
    if (!scrape.is_passive) source.find_late(scrape.asked_at, now, late);
  }
  view.host = std::move(devices[""]);
  devices.erase("");
  if (scrape.only_gpu.empty()) {
    allocations_.describe(view);
    host.describe(now, late, view.host);
    health_.judge_host(view.host, missing_gpus());
  }
  view.gpus.reserve(devices.size());
  for (auto& [gpu, device] : devices) {
    Account& account = accounts_.at(gpu);
    if (scrape.closes_books) account.close_books(now);
    if (scrape.wants_trends) device.trend = account.trend();
    if (!account.describe(now, late, device)) continue;
    health_.judge(device, now);
    view.gpus.push_back(std::move(device));
  }
  if (scrape.is_passive && !has_discovered()) health_.add_failed_by_log(view);
  return view;
}

std::optional<std::size_t> Engine::missing_gpus() const {
  if (policy_.expected_gpus == 0 || !has_discovered()) return std::nullopt;
  const auto present = std::count_if(accounts_.begin(), accounts_.end(), [](const auto& entry) {
    return !entry.first.empty() && !entry.second.is_gone() &&
           entry.second.identity().kind == Kind::gpu;
  });
  return policy_.expected_gpus - std::min(policy_.expected_gpus, static_cast<std::size_t>(present));
}

bool Engine::has_discovered() const {
  return std::all_of(sources_.begin(), sources_.end(),
                     [](const SourceState& source) { return source.has_concluded(); });
}

bool Engine::is_primed() const {
  return std::all_of(sources_.begin(), sources_.end(),
                     [](const SourceState& source) { return source.is_primed(); });
}

bool Engine::has_gpus() const {
  return std::any_of(sources_.begin(), sources_.end(),
                     [](const SourceState& source) { return source.gpus() > 0; });
}

}  // namespace gputally
