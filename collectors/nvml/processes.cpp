#include "collectors/nvml/processes.h"

#include <algorithm>
#include <utility>

#include "collectors/nvml/mig.h"
#include "collectors/nvml/sensors.h"
#include "host/bytes.h"
#include "host/platform.h"
#include "host/text.h"
#include "model/vocabulary.h"
#include "workloads/hidden_processes.h"

namespace gputally::nvml {
namespace {

constexpr unsigned most_entries = 65536;
constexpr std::size_t graphics_list = 2;

// Calls `fetch(count)` with more room until the answer fits.
template <class Fetch>
bool fetch_growing(Calls& calls, unsigned& count, Fetch fetch) {
  for (unsigned room = 128; room <= most_entries; room = std::max(2 * room, count + 16)) {
    count = room;
    if (fetch()) {
      count = std::min(count, room);
      return true;
    }
    if (calls.status() != Status::insufficient_size || count > most_entries) break;
  }
  return false;
}

bool is_pid(std::uint64_t pid) { return pid > 0 && pid < 1U << 31U; }

struct ProcessList {
  std::string entries;
  unsigned count = 0;
  std::size_t stride = 0;
};

// Version 2 comes first, since its entries have the same size in every driver.
std::optional<ProcessList> fetch_list(Calls& calls, Handle device, std::size_t kind) {
  const Api& api = calls.api;
  const std::array<std::pair<ListProcesses, std::size_t>, 3> versions{
      {{api.processes_v2[kind], sizeof(ProcessInfo)},
       {api.processes_v3[kind], api.has_wide_v3 ? 32 : sizeof(ProcessInfo)},
       {api.processes_v1[kind], offsetof(ProcessInfo, gpu_instance)}}};
  for (const auto& version : versions) {
    if (!version.first) continue;
    ProcessList list{.stride = version.second};
    const bool is_listed = fetch_growing(calls, list.count, [&] {
      // Room for a driver whose entries are wider than it says.
      list.entries.assign(std::size_t{list.count} * 64, '\0');
      return calls.run(subject::processes, version.first, device, &list.count, list.entries.data());
    });
    if (is_listed) return list;
    if (!calls.was_unsupported()) break;
  }
  return std::nullopt;
}

// On Windows, the wddm collector then has the processes, with exact times and their memory.
bool is_under_wddm(const Calls& calls) {
  constexpr unsigned wddm = 0;
  unsigned current = 0;
  unsigned pending = 0;
  return calls.api.driver_model(calls.device, &current, &pending) == Status::success &&
         current == wddm;
}

}  // namespace

Processes::Processes(Path procfs)
    : procfs_(std::move(procfs)), is_in_hosts_namespace_(!why_processes_are_hidden(procfs_)) {}

// A process that both computes and draws is in two lists, with the same memory in each.
bool Processes::list(Calls& calls, Handle device, Uses& uses) {
  bool any_list = false;
  for (std::size_t kind = 0; kind <= graphics_list; ++kind) {
    // A process that joins another list takes memory.
    const bool may_skip =
        kind > 0 && any_list && all_listed_at_ != calls.out.time && device == calls.device;
    if (may_skip && was_empty_.at(kind)) continue;
    const auto listed = fetch_list(calls, device, kind);
    was_empty_.at(kind) = !listed || listed->count == 0;
    if (!listed) continue;
    any_list = true;
    const auto& [entries, count, stride] = *listed;
    for (std::size_t at = 0; at < count * stride; at += stride) {
      const auto pid = *little_endian(entries, at, 4);
      const auto bytes = *little_endian(entries, at + offsetof(ProcessInfo, bytes), 8);
      const auto slice = stride < sizeof(ProcessInfo)
                             ? no_slice
                             : *little_endian(entries, at + offsetof(ProcessInfo, gpu_instance), 4);
      if (!is_pid(pid)) continue;
      Use& use = uses[static_cast<Pid>(pid)];
      use.is_listed = true;
      use.computes = use.computes || kind != graphics_list;
      if (bytes == ~0ULL) continue;  // Windows keeps the figure to itself
      auto& known = use.bytes[static_cast<unsigned>(slice)];
      known = std::max(known, bytes);
    }
  }
  return any_list;
}

// A container may read the slices that it was given, where the whole GPU refuses.
bool Processes::list(Calls& calls, Uses& uses) {
  const std::size_t reasons = calls.out.absences.size();
  if (list(calls, calls.device, uses)) return true;
  if (calls.out.absences.size() == reasons) return false;
  bool any_list = false;
  for (Handle slice : list_mig_devices(calls)) any_list = list(calls, slice, uses) || any_list;
  if (any_list) calls.out.absences.resize(reasons);
  explain_mig_refusals(calls);
  return any_list;
}

// The driver's clock has an origin of its own. It was at least at the newest sample when we saw
// that.
void Processes::pass_cursor(Instant now) {
  const auto passed = std::chrono::duration_cast<std::chrono::microseconds>(now - newest_seen_at_);
  constexpr std::int64_t sample_delay = 250'000;
  if (newest_ > 0)
    cursor_ = newest_ +
              static_cast<std::uint64_t>(std::max<std::int64_t>(passed.count() - sample_delay, 0));
}

// A sample is a mean since the cursor, idle time included, so the cursor moves on with no samples
// too. A process that has ended is left out at once.
bool Processes::add_shares(Calls& calls, Uses& uses) {
  std::vector<ProcessSample> samples;
  unsigned count = 0;
  const bool fetched = fetch_growing(calls, count, [&] {
    samples.assign(count, {});
    return calls.run(subject::process_utilization, calls.api.process_samples, calls.device,
                     samples.data(), &count, cursor_);
  });
  if (!fetched && calls.status() != Status::not_found) return false;
  samples.resize(fetched ? count : 0);
  std::erase_if(samples, [&](const auto& sample) {
    return !is_pid(sample.pid) || sample.microseconds <= newest_;
  });
  calls.out.sentinels += std::erase_if(samples, [](const auto& s) {
    return std::max({s.sm, s.encoder, s.decoder}) > 100;
  });

  std::map<unsigned, int> per_process;
  for (const auto& sample : samples) ++per_process[sample.pid];
  for (const auto& sample : samples) {
    const double weight = 0.01 / per_process[sample.pid];
    Use& use = uses[Pid{sample.pid}];
    use.sm += sample.sm * weight;
    use.encoder += sample.encoder * weight;
    use.decoder += sample.decoder * weight;
    if (sample.microseconds <= newest_) continue;
    newest_ = sample.microseconds;
    newest_seen_at_ = calls.out.time;
  }
  pass_cursor(calls.out.time);
  return true;
}

// The driver's samples name a slot, so one that takes the slot of an ended process also gets that
// one's samples. It is given about half of a long interval, once the books have scaled it up.
void Processes::doubt_heirs(Uses& uses, Seconds span) const {
  const bool has_one_ended =
      std::any_of(sightings_.begin(), sightings_.end(), [&](const auto& entry) {
        return entry.second.last == read_at_ && !uses.contains(entry.first);
      });
  if (!has_one_ended || span < Seconds{0.5}) return;
  for (auto& [pid, use] : uses) {
    if (!sightings_.contains(pid)) use.sm /= 3;
  }
}

// Before driver 570, which a container then cannot match with its own.
bool Processes::has_host_pids_in_samples(const Calls& calls) {
  if (is_in_hosts_namespace_) return false;
  if (!is_old_driver_) {
    std::array<char, 81> version{};
    calls.api.driver_version(version.data(), version.size() - 1);
    std::string_view text = version.data();
    is_old_driver_ = parse_integer<unsigned>(take_piece(text, '.')).value_or(570) < 570;
  }
  return *is_old_driver_;
}

// A pid that no list has had is looked up only in the host's namespace. Elsewhere, one that is
// seen again is an outsider.
void Processes::name(Pid pid, const Use& use, Instant now, Client& client) {
  const auto [entry, is_new] = sightings_.try_emplace(pid, Sighting{now});
  if (is_new) stirred_at_ = now;
  Sighting& seen = entry->second;
  seen.last = now;
  if (use.is_listed) seen = {seen.first, now, true, use.computes};
  if (seen.was_listed || (is_in_hosts_namespace_ && is_present(procfs_ / to_string(pid)))) {
    client.pid = pid;
  } else if (now - seen.first > Seconds{1}) {
    client.group = Group(Workload{});
  }
}

// Lists leave out other namespaces' processes, whose memory gives them away.
void Processes::report_outsiders(Calls& calls, const Uses& uses) const {
  constexpr double least_context_bytes = 200 << 20;
  double unlisted = used_bytes_.value_or(least_context_bytes);
  for (const auto& [pid, use] : uses) {
    for (const auto& [slice, bytes] : use.bytes) unlisted -= static_cast<double>(bytes);
  }
  if (used_bytes_ && unlisted < least_context_bytes) return;
  calls.out.clients->push_back({.id = "outsiders",
                                .group = Group(Workload{}),
                                .shares = {{std::string(engine::compute), std::nullopt}}});
}

// One quick call tells whether a process may have come or gone. The main probe reports its faults.
void Processes::watch_memory(const Calls& calls, double known_bytes) {
  const Instant now = calls.out.time;
  Reading unreported;
  Calls quiet_calls(calls.api, calls.device, unreported);
  const bool needs_fresh = known_bytes < 0 || is_stirred(now) || has_host_pids_in_samples(calls);
  const auto used_bytes = needs_fresh ? read_memory(quiet_calls, calls.device).used : known_bytes;
  if (std::exchange(used_bytes_, used_bytes) != used_bytes || !used_bytes) stirred_at_ = now;
}

void Processes::report(const Uses& uses, bool has_shares, Reading& out) {
  out.clients.emplace();
  for (const auto& [pid, use] : uses) {
    Client& client = out.clients->emplace_back(Client{.id = to_string(pid)});
    name(pid, use, out.time, client);
    for (const auto& [slice, bytes] : use.bytes) {
      client.memory_bytes["vram"] += static_cast<double>(bytes);
      if (slice != no_slice)
        client.partition_bytes[std::to_string(slice)] = static_cast<double>(bytes);
    }
    const std::string core(sightings_.at(pid).computes ? engine::compute : engine::render);
    client.shares[core] = has_shares ? std::optional(use.sm) : std::nullopt;
    if (use.encoder > 0) client.shares[std::string(engine::encode)] = use.encoder;
    if (use.decoder > 0) client.shares[std::string(engine::decode)] = use.decoder;
  }
}

void Processes::read(Calls& calls, bool is_glance, double known_bytes) {
  constexpr Seconds sample_period{0.2};  // over less, a sample would stand for too little time
  const Instant now = calls.out.time;
  if (is_glance && now - read_at_ < sample_period) return;
  if (!is_under_wddm_) is_under_wddm_ = is_under_wddm(calls);
  if (*is_under_wddm_) {
    if (is_windows) return;
    return calls.out.missing({Quantity::workloads, "processes", Cause::unsupported,
                              "WSL 2 tells neither their memory nor their time",
                              "run gputally on Windows itself"});
  }
  watch_memory(calls, is_glance ? -1 : known_bytes);
  if (is_glance && !is_stirred(now) && calls.out.attention != Attention::unexplained) return;
  if (is_stirred(now) || now - all_listed_at_ > Seconds{20}) all_listed_at_ = now;

  Uses uses;
  if (!list(calls, uses)) return;
  Uses with_samples = uses;
  // Samples are slow to fetch, and an empty GPU has none.
  const bool is_vacant = uses.empty() && calls.out.attention == Attention::quiet;
  const bool has_samples = is_vacant || add_shares(calls, with_samples);
  if (is_vacant) pass_cursor(now);
  const bool has_strangers = with_samples.size() > uses.size();
  is_unmatched_ = (is_unmatched_ || has_strangers) && has_host_pids_in_samples(calls);
  if (!is_unmatched_) uses = std::move(with_samples);

  doubt_heirs(uses, now - read_at_);
  read_at_ = now;

  report(uses, has_samples && !is_unmatched_, calls.out);
  if (is_unmatched_) report_outsiders(calls, uses);
  std::erase_if(sightings_,
                [&](const auto& entry) { return now - entry.second.last > Seconds{20}; });
}

}  // namespace gputally::nvml
