#include "sampling/reader.h"

#include <fmt/core.h>

#include "host/text.h"

namespace gputally {

Reader::Reader(std::string_view source, Device device, const Policy& policy,
               std::function<Instant()> clock)
    : device_(std::move(device)),
      clock_(std::move(clock)),
      meter_(policy.interval_of(device_.lane), policy.max_groups),
      loss_log_(std::string(trim(fmt::format("{} {}", source, device_.identity.gpu)))),
      notes_log_(loss_log_) {}

Reading Reader::read_probe(Depth depth) {
  Reading reading{.time = clock_()};
  reading.elapsed = meter_.unbroken_time(reading.time);
  reading.gauges.reserve(most_gauges_);
  probe_->read(depth, reading);
  most_gauges_ = std::max(most_gauges_, reading.gauges.size() + 8);  // the meter adds some
  return reading;
}

Reading Reader::probe(Depth wanted, SleepGate::Plan& plan) {
  try {
    if (!probe_) probe_ = device_.open();
    plan = gate_.plan(wanted, probe_->power_state(), clock_());
    Reading reading = read_probe(plan.depth);
    if (!reading.lost || plan.state != State::awake) return reading;

    // Sensors also refuse when the GPU fell asleep just after its state was read.
    const PowerState power = probe_->power_state();
    if (!power.suspended) return reading;
    plan = gate_.plan(wanted, power, clock_());
    return read_probe(plan.depth);
  } catch (const std::exception& error) {
    return {.lost = error.what()};
  }
}

Statement Reader::read(Depth wanted, bool is_tick) {
  const Instant start = clock_();
  if (device_.lane == Lane::background) wanted = Depth::full;
  SleepGate::Plan plan{State::lost, wanted};
  Reading reading = probe(wanted, plan);
  const Instant now = clock_();
  const Seconds took = now - start;
  const bool was_slow = took > deadline_of(device_.lane);
  if (was_slow) reading.lost = fmt::format("a read took {:.1f} s", took.count());
  health_.lost = reading.lost;
  is_settled_ = reading.is_settled && !reading.lost && (is_settled_ || plan.depth == Depth::full);
  if (reading.lost) {
    health_.notes.clear();
    // A GPU's background lane mostly fails with its main one, which has said so already.
    const bool is_gpu = !device_.identity.gpu.empty();
    if (!is_gpu || device_.lane == Lane::main || was_slow) {
      loss_log_.update({{is_gpu && device_.lane == Lane::main ? "the GPU" : "some values",
                         Cause::failed, *reading.lost}});
    }
    gate_ = {};
    return meter_.measure(std::move(reading), State::lost, now);
  }

  loss_log_.update({});
  if (plan.depth == Depth::full) {
    notes_log_.update(reading.notes);
    health_.notes = reading.notes;
    health_.sees_clients = reading.clients.has_value();
  }
  for (const auto& note : reading.notes) {
    reading.gauge("gputally_missing_info", {note.what, cause_name(note.cause)}, 1);
  }
  Statement statement = meter_.measure(std::move(reading), plan.state, now);
  statement.complete = plan.depth == Depth::full || plan.state == State::suspended;
  if (plan.state == State::awake && gate_.observe(statement.load, is_tick, now)) probe_->release();
  return statement;
}

}  // namespace gputally
