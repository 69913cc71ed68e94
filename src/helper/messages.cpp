// Each struct is taken apart with a structured binding, so that a new field that is not sent fails
// to compile.

#include "helper/messages.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "helper/wire.h"

namespace gputally {

constexpr Attention last_of(Attention /*any*/) { return Attention::unexplained; }
constexpr Cause last_of(Cause /*any*/) { return Cause::no_host_pid_namespace; }
constexpr Depth last_of(Depth /*any*/) { return Depth::full; }
constexpr Drop last_of(Drop /*any*/) { return Drop::dip; }
constexpr Fall last_of(Fall /*any*/) { return Fall::restart; }
constexpr Incident last_of(Incident /*any*/) { return Incident::driver_loaded; }
constexpr Kind last_of(Kind /*any*/) { return Kind::npu; }
constexpr Lane last_of(Lane /*any*/) { return Lane::background; }
constexpr Pid last_of(Pid /*any*/) { return Pid{std::numeric_limits<std::uint32_t>::max()}; }
constexpr Quantity last_of(Quantity /*any*/) { return Quantity::other; }
constexpr State last_of(State /*any*/) { return State::lost; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a list of names
#define GPUTALLY_FIELDS(Struct, ...)              \
  template <class Wire>                           \
  void transfer(Wire& on_wire, Struct& message) { \
    auto& [__VA_ARGS__] = message;                \
    on_wire(__VA_ARGS__);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUTALLY_FIELDS(Workload, process, container_id, pod_namespace, pod, pod_uid, container,
                systemd_unit, slurm_job, batch_job, pid, user)
GPUTALLY_FIELDS(Identity, gpu, model, vendor, driver, driver_version, uuid, index, kind, nodes)
GPUTALLY_FIELDS(GpuFault, address, incident, code, is_fatal, is_nvidias, time, unix_time, is_old)
GPUTALLY_FIELDS(SliceName, partition, name)
GPUTALLY_FIELDS(Holding, scheduler, id, device, doubt, is_by_position, holder, cgroup_job, account,
                slurm_partition, batch_queue, user)
GPUTALLY_FIELDS(Missing, quantity, what, cause, detail, cure, example)
GPUTALLY_FIELDS(CounterRule, per_unit, drop, bits, reference, reference_per_second, epoch, part,
                from_samples)
GPUTALLY_FIELDS(RawCounter, raw, rule)
GPUTALLY_FIELDS(Fact<double>, key, value)
GPUTALLY_FIELDS(Fact<RawCounter>, key, value)
GPUTALLY_FIELDS(EngineCounter, engine, raw, clock, capacity, fall)
GPUTALLY_FIELDS(Client, id, group, pid, predates_exporter, counters_cover_all_work, counters,
                busy_seconds, shares, keeps_gpu_awake, memory_bytes, partition_bytes)
GPUTALLY_FIELDS(Reading, time, elapsed, attention, gauges, counters, levels, counts, happenings,
                absences, sentinels, clients, identity, slice_names, holdings, logged, xids,
                expected_xids, has_failed_power, lost, spot_utilization, has_brief_gauges, is_dear,
                is_settled, least_watts, sensors_fail_together)
GPUTALLY_FIELDS(Discovery, devices, fault, gauges, is_spent)
GPUTALLY_FIELDS(ProbeId, source, lane, gpu)
GPUTALLY_FIELDS(DiscoverCall, skipped_steps)
GPUTALLY_FIELDS(ReadCall, probe, depth, may_rest, is_release, previous, longest_step, attention)
GPUTALLY_FIELDS(TrialCall, name, lane, deadline)
GPUTALLY_FIELDS(Job, source, reader, lane, calls)
GPUTALLY_FIELDS(StepBegun, name)
GPUTALLY_FIELDS(DevicesExpected, devices)
GPUTALLY_FIELDS(Discovered, discovery, has_failed)
GPUTALLY_FIELDS(ProbeRead, probe, instance, finished, state, depth, autosuspend_delay, reading)
GPUTALLY_FIELDS(TrialEnded, passed)
GPUTALLY_FIELDS(HelperDied, how, was_idle)
GPUTALLY_FIELDS(Event, what, helper_bytes, source, reader)
GPUTALLY_FIELDS(TaskCall, name, arguments)
GPUTALLY_FIELDS(TaskResult, succeeded, text)
GPUTALLY_FIELDS(Briefing, source, flags, task)
#undef GPUTALLY_FIELDS

template <class Wire>
void transfer(Wire& on_wire, Device& device) {
  auto& [identity, instance, stays_behind, lane, subject, step] = device;
  on_wire(identity, instance, lane, subject, step);
}

template <class Wire>
void transfer(Wire& on_wire, Group& group) {
  bool is_present = static_cast<bool>(group);
  on_wire(is_present);
  if (!is_present) return;
  Workload workload = group ? *group : Workload{};
  on_wire(workload);
  if constexpr (Wire::reads) group = Group(std::move(workload));
}

template <class Wire>
void transfer(Wire& on_wire, SeriesKey& key) {
  auto family = static_cast<std::uint16_t>(key.metric.index());
  on_wire(family, key.labels.values, key.labels.group);
  if constexpr (Wire::reads) {
    Wire::require(family < catalogue.size());
    key.metric = Metric::at(family);
    Wire::require(key.is_well_formed());
  }
}

namespace {

// The meter judges gauges and levels. These it takes on trust.
bool is_sound(const Reading& reading) {
  const auto is_amount = [](const auto& fact) { return possible::any.holds(fact.value); };
  const auto has_rule = [](const Fact<RawCounter>& fact) {
    const CounterRule& rule = fact.value.rule;
    return Range{1e-9, 1e15}.holds(rule.per_unit) && rule.bits >= 1 && rule.bits <= 64 &&
           (rule.reference_per_second == 0 || Range{1, 1e15}.holds(rule.reference_per_second));
  };
  const auto has_times = [](const Client& client) {
    return std::all_of(client.busy_seconds.begin(), client.busy_seconds.end(),
                       [](const auto& entry) { return possible::any.holds(entry.second); }) &&
           std::all_of(client.shares.begin(), client.shares.end(), [](const auto& entry) {
             return Range{0, 1.001}.holds(entry.second.value_or(0));
           });
  };
  return std::all_of(reading.counts.begin(), reading.counts.end(), is_amount) &&
         std::all_of(reading.happenings.begin(), reading.happenings.end(), is_amount) &&
         std::all_of(reading.counters.begin(), reading.counters.end(), has_rule) &&
         (!reading.clients ||
          std::all_of(reading.clients->begin(), reading.clients->end(), has_times));
}

}  // namespace

template <class Message>
void encode(const Message& message, std::string& bytes) {
  wire::Writer{bytes}(message);
}

template <class Message>
Message decode(std::string_view bytes) {
  Message message;
  wire::Reader reader(bytes);
  reader(message);
  wire::Reader::require(reader.is_at_end());
  if constexpr (std::is_same_v<Message, Event>) {
    if (const auto* read = std::get_if<ProbeRead>(&message.what))
      wire::Reader::require(is_sound(read->reading));
  }
  return message;
}

template void encode(const Briefing&, std::string&);
template void encode(const Job&, std::string&);
template void encode(const Event&, std::string&);
template void encode(const TaskResult&, std::string&);
template Briefing decode(std::string_view);
template Job decode(std::string_view);
template Event decode(std::string_view);
template TaskResult decode(std::string_view);

}  // namespace gputally
