#include "sampling/scout.h"

#include "host/log.h"

namespace gputally {

Scout::Scout(SourceContext context, std::unique_ptr<Source> source)
    : context_(std::move(context)),
      source_(std::move(source)),
      fault_log_(context_.name),
      up_(context_.own_metrics->gauge("gputally_source_up", context_.name)),
      devices_(context_.own_metrics->gauge("gputally_source_devices", context_.name)) {}

bool Scout::wait_for_discovery(Instant deadline) {
  std::unique_lock lock(mutex_);
  progress_.wait_until(lock, deadline, [this] { return discovered_at_ || stopping_; });
  return discovered_at_.has_value();
}

std::vector<std::shared_ptr<Worker>> Scout::workers() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Worker>> list;
  for (const auto& [feed, worker] : active_) list.push_back(worker);
  return list;
}

std::vector<std::shared_ptr<Worker>> Scout::all_workers() {
  auto list = workers();
  const std::lock_guard lock(mutex_);
  for (const auto& [feed, worker] : retiring_) list.push_back(worker);
  return list;
}

void Scout::report_health(Instant now) {
  const std::lock_guard lock(mutex_);
  const Seconds overdue = 2 * context_.policy.discovery_interval + read_deadline;
  // A machine without this source's hardware is not at fault.
  const bool works = faults_.empty() || faults_.back().cause == Cause::unsupported;
  up_.Set(works && discovered_at_ && now - *discovered_at_ < overdue ? 1 : 0);
}

SourceHealth Scout::health(Instant now) {
  report_health(now);
  SourceHealth health{context_.name, up_.Value() == 1, static_cast<std::size_t>(devices_.Value())};
  for (const auto& worker : workers()) health.devices.push_back(worker->health(now));
  const std::lock_guard lock(mutex_);
  health.faults = faults_;
  if (!health.works && faults_.empty())
    health.faults.push_back({"the list of devices", Cause::failed, "the search does not return"});
  return health;
}

void Scout::run() {
  while (true) {
    auto faults = discover();
    context_.ledger->forget_old(Clock::now());

    std::unique_lock lock(mutex_);
    faults_ = std::move(faults);
    discovered_at_ = Clock::now();
    progress_.notify_all();
    if (wake_.wait_for(lock, context_.policy.discovery_interval, [this] { return stopping_; })) {
      break;
    }
  }
  for (const auto& [feed, worker] : active_) worker->request_stop();
  source_.reset();
}

std::vector<Note> Scout::discover() {
  std::vector<Note> faults;
  try {
    auto [devices, fault] = source_->discover();
    if (fault) faults.push_back(std::move(*fault));
    reconcile(std::move(devices));
  } catch (const std::exception& error) {
    faults.push_back({"the list of devices", Cause::failed, error.what()});
  }
  fault_log_.update(faults);
  return faults;
}

void Scout::reconcile(std::vector<Device> devices) {
  Workers retiring = retiring_;
  std::erase_if(retiring, [](const auto& entry) { return entry.second->wait_until_ended({}); });
  Workers known = active_;
  Workers active;
  std::vector<std::shared_ptr<Worker>> added;
  for (auto& device : devices) {
    const FeedId feed{device.identity.gpu,
                      Rank{2 * context_.position + static_cast<int>(device.lane)}};
    // A thread still stuck in this device is not replaced: its successor would stick too.
    if (active.contains(feed) || retiring.contains(feed)) continue;
    context_.ledger->attach(feed, context_.name, device.identity);
    if (auto node = known.extract(feed)) {
      active.insert(std::move(node)).position->second->update(std::move(device));
      continue;
    }
    added.push_back(std::make_shared<Worker>(context_, feed, device));
    if (added.back()->is_gpu()) {
      log_line(LogLevel::info, "{} {}: found {}", context_.name, feed.gpu,
               device.identity.model.empty() ? "a GPU" : device.identity.model);
    }
    active.emplace(feed, added.back());
  }
  for (const auto& worker : added) worker->start();
  for (const auto& [feed, worker] : known) {
    if (worker->is_gpu())
      log_line(LogLevel::warn, "{} {}: the GPU is gone", context_.name, feed.gpu);
    worker->request_stop();
    context_.ledger->detach(feed, Clock::now());
  }
  retiring.merge(known);
  devices_.Set(static_cast<double>(std::count_if(
      active.begin(), active.end(), [](const auto& entry) { return entry.second->is_gpu(); })));

  const std::lock_guard lock(mutex_);
  active_ = std::move(active);
  retiring_ = std::move(retiring);
}

}  // namespace gputally
