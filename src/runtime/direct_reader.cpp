#include "runtime/direct_reader.h"

namespace gputally {
namespace {

class ReportedSearch : public Search {
 public:
  ReportedSearch(std::function<bool(const std::string&)> is_wanted, const Reader::Report& report)
      : is_wanted_(std::move(is_wanted)), report_(report) {}

  bool begin_step(const std::string& name) override {
    if (!is_wanted_(name)) return false;
    report_({StepBegun{name}});
    return true;
  }
  void expect(const std::vector<Device>& devices) override { report_({DevicesExpected{devices}}); }

 private:
  std::function<bool(const std::string&)> is_wanted_;
  const Reader::Report& report_;
};

}  // namespace

void DirectReader::run(const Job& job, const Report& report) {
  for (const Call& call : job.calls) {
    if (const auto* reading = std::get_if<ReadCall>(&call)) {
      report({read(*reading)});
    } else if (const auto* trial = std::get_if<TrialCall>(&call)) {
      report({TrialEnded{try_out(*trial, report)}});
    } else {
      const auto& skipped = std::get<DiscoverCall>(call).skipped_steps;
      ReportedSearch search([&](const std::string& step) { return !skipped.contains(step); },
                            report);
      report({discover(search)});
    }
  }
}

Discovered DirectReader::discover(Search& search) {
  Discovery found;
  try {
    if (!source_) source_ = make_source_();
    found = source_->discover(search);
  } catch (const std::exception& error) {
    return {{.fault = {{Quantity::all, "the list of devices", Cause::failed, error.what()}}}, true};
  }
  Devices listed;  // outlives the lock, since closing a device can block too
  const std::lock_guard lock(mutex_);
  for (Device& device : found.devices) {
    const Devices::key_type key{device.lane, device.identity.gpu};
    const auto known = devices_.find(key);
    const bool is_same =
        known != devices_.end() && known->second->device.instance == device.instance;
    listed.emplace(key, is_same ? known->second
                                : std::make_shared<OpenDevice>(OpenDevice{
                                      device, std::hash<std::string>{}(device.instance)}));
    device.open = nullptr;
  }
  devices_.swap(listed);
  return {std::move(found)};
}

ProbeRead DirectReader::read(const ReadCall& call) {
  std::unique_lock lock(mutex_);
  const auto found = devices_.find({call.probe.lane, call.probe.gpu});
  const auto open = found == devices_.end() ? nullptr : found->second;
  lock.unlock();

  ProbeRead result{.probe = call.probe, .depth = call.depth, .reading = {.time = clock_()}};
  try {
    if (!open) throw std::runtime_error("the device is no longer listed");
    result.instance = open->instance;
    if (!call.is_release) {
      read_probe(*open, call, result);
    } else if (open->probe) {
      open->probe->release();
    }
  } catch (const std::exception& error) {
    result.reading = {.time = result.reading.time, .lost = error.what()};
  }
  if (result.reading.lost) result.state = State::lost;
  result.finished = clock_();
  return result;
}

void DirectReader::read_probe(OpenDevice& open, const ReadCall& call, ProbeRead& result) {
  Reading& reading = result.reading;
  reading.attention = call.attention;
  if (open.probe) {
    reading.elapsed = unbroken_time(call.previous, call.longest_step, reading.time);
  } else {
    open.probe = open.device.open();
  }
  const auto read_in = [&](const PowerState& power) {
    result.autosuspend_delay = power.autosuspend_delay;
    result.state = call.may_rest && power.autosuspend_delay ? State::resting : State::awake;
    if (power.suspended) result.state = State::suspended;
    result.depth = result.state == State::awake ? call.depth : Depth::passive;
    reading.gauges.reserve(result.depth == Depth::full ? 48 : 12);
    open.probe->read(result.depth, reading);
    reading.has_failed_power = power.has_failed;
    if (power.has_failed) reading.lost = "it has failed to suspend or resume";
  };
  read_in(open.probe->power_state());
  if (!reading.lost || result.state != State::awake) return;

  // Sensors also refuse when the GPU fell asleep just after its state was read.
  const PowerState power = open.probe->power_state();
  if (!power.suspended) return;
  reading = {.time = reading.time,
             .elapsed = reading.elapsed,
             .attention = reading.attention,
             .happenings = std::move(reading.happenings),
             .xids = std::move(reading.xids),
             .expected_xids = std::move(reading.expected_xids)};
  read_in(power);
}

// To pass, its calls need only come back. The first read also opens it, so the second is timed.
bool DirectReader::try_out(const TrialCall& call, const Report& report) {
  ReportedSearch search([&](const std::string& step) { return step == call.name; }, report);
  const Discovered found = discover(search);
  if (found.has_failed || found.discovery.is_spent) return false;
  for (const Device& device : found.discovery.devices) {
    const bool is_named = device.step == call.name || device.identity.gpu == call.name;
    if (device.lane != call.lane || !is_named) continue;
    for (const bool is_timed : {false, true}) {
      report({StepBegun{call.name}});
      const ProbeRead result = read({.probe = {.lane = call.lane, .gpu = device.identity.gpu}});
      if (is_timed && result.finished - result.reading.time > call.deadline) return false;
    }
  }
  return true;
}

}  // namespace gputally
