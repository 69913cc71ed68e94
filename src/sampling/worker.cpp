#include "sampling/worker.h"

#include <algorithm>
#include <utility>

namespace gputally {
namespace {

// All workers tick on one grid, so that the CPU wakes once per tick, and a late tick is skipped.
Instant tick_after(Instant time, Seconds interval) {
  const auto step = std::chrono::duration_cast<Clock::duration>(interval);
  return time + step - time.time_since_epoch() % step;
}

}  // namespace

Worker::Worker(SourceContext context, FeedId feed, Device device)
    : context_(std::move(context)),
      feed_(std::move(feed)),
      lane_(device.lane),
      reads_(context_.own_metrics->counter("gputally_source_reads_total", context_.name)),
      failures_(
          context_.own_metrics->counter("gputally_source_read_failures_total", context_.name)),
      read_seconds_(
          context_.own_metrics->counter("gputally_source_read_seconds_total", context_.name)),
      dropped_(context_.own_metrics->counter("gputally_dropped_values_total", context_.name)),
      instance_(device.instance),
      to_open_(std::move(device)) {}

void Worker::update(Device device) {
  const std::lock_guard lock(mutex_);
  if (device.instance == instance_) return;
  instance_ = device.instance;
  to_open_ = std::move(device);
  full_wanted_ = true;
  wake_.notify_one();
}

bool Worker::has_reading_for(Instant asked_at) const {
  return is_settled_ || (last_full_ && asked_at - *last_full_ < freshness);
}

void Worker::request_reading(Instant asked_at) {
  if (lane_ == Lane::background) return;
  {
    const std::lock_guard lock(mutex_);
    if (has_reading_for(asked_at) || (call_ && call_->depth == Depth::full)) return;
    full_wanted_ = true;
  }
  wake_.notify_one();
}

void Worker::wait_for_first_reading(Instant deadline) {
  std::unique_lock lock(mutex_);
  if (last_full_) return;
  deadline = std::min(deadline, after(created_at_, deadline_of(lane_)));
  progress_.wait_until(lock, deadline, [this] { return last_full_ || stopping_; });
}

bool Worker::wait_for_reading(Instant asked_at, Instant deadline) {
  if (lane_ == Lane::background)
    wait_for_first_reading(std::min(deadline, after(created_at_, freshness)));
  std::unique_lock lock(mutex_);
  if (lane_ == Lane::background) return !call_ || asked_at - call_->start < deadline_of(lane_);
  if (call_) deadline = std::min(deadline, after(call_->start, read_deadline));
  // With no reading asked for or under way, the probe was settled when this scrape began.
  const auto is_answered = [&] {
    return has_reading_for(asked_at) || (!full_wanted_ && !(call_ && call_->depth == Depth::full));
  };
  progress_.wait_until(lock, deadline, [&] { return is_answered() || stopping_; });
  return is_answered();
}

DeviceHealth Worker::health(Instant now) {
  const std::lock_guard lock(mutex_);
  DeviceHealth health = health_;
  health.gpu = feed_.gpu;
  if (call_ && now - call_->start >= deadline_of(lane_)) health.lost = "the driver does not answer";
  return health;
}

void Worker::run() {
  const Seconds interval = context_.policy.interval_of(lane_);
  std::optional<Reader> reader;  // outlives the lock: closing a device can block too
  Instant next_tick = tick_after(Clock::now(), interval);
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait_until(lock, next_tick, [this] { return stopping_ || full_wanted_; });
    if (stopping_) return;
    const Call call{Clock::now(), std::exchange(full_wanted_, false) ? Depth::full : Depth::tick};
    call_ = call;
    auto device = std::exchange(to_open_, std::nullopt);
    lock.unlock();

    if (device) reader.emplace(context_.name, std::move(*device), context_.policy);
    // A scrape's reading just before a tick takes its place, which saves a wake-up.
    const bool is_tick = call.start >= after(next_tick, device ? Seconds{0} : -interval / 2);
    take_reading(*reader, call, is_tick);
    if (is_tick) next_tick = tick_after(std::max(Clock::now(), next_tick), interval);
  }
}

void Worker::take_reading(Reader& reader, Call call, bool is_tick) {
  const Statement statement = reader.read(call.depth, is_tick);
  context_.ledger->post(feed_, statement);
  reads_.Increment();
  read_seconds_.Increment(Seconds(statement.time - call.start).count());
  dropped_.Increment(static_cast<double>(statement.dropped));
  if (statement.state == State::lost) failures_.Increment();
  {
    const std::lock_guard lock(mutex_);
    call_.reset();
    is_settled_ = reader.is_settled();
    health_ = reader.health();
    if (call.depth != Depth::full) return;
    last_full_ = statement.time;
  }
  progress_.notify_all();
}

}  // namespace gputally
