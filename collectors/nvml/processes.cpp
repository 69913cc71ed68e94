#include "collectors/nvml/processes.h"

#include <algorithm>

#include "host/bytes.h"
#include "model/vocabulary.h"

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

std::pair<ListProcesses, std::size_t> choose_list(const Api& api, std::size_t kind) {
  if (api.processes_v2[kind]) return {api.processes_v2[kind], sizeof(ProcessInfo)};
  if (api.processes_v3[kind])
    return {api.processes_v3[kind], api.has_wide_v3 ? 32 : sizeof(ProcessInfo)};
  return {api.processes_v1[kind], offsetof(ProcessInfo, gpu_instance)};
}

// The wddm collector then has the processes, with exact times and the memory that NVML lacks.
bool is_under_wddm(const Calls& calls) {
  constexpr unsigned wddm = 0;
  unsigned current = 0;
  unsigned pending = 0;
  return calls.api.driver_model(calls.device, &current, &pending) == Status::success &&
         current == wddm;
}

}  // namespace

// A process that both computes and draws is in two lists, with the same memory in each.
bool Processes::list(Calls& calls, Uses& uses) {
  bool any_list = false;
  for (std::size_t kind = 0; kind <= graphics_list; ++kind) {
    const auto chosen = choose_list(calls.api, kind);
    const std::size_t stride = chosen.second;
    std::string entries;
    unsigned count = 0;
    const bool listed = fetch_growing(calls, count, [&] {
      // Room for a driver whose entries are wider than it says.
      entries.assign(std::size_t{count} * 64, '\0');
      return calls.run(subject::processes, chosen.first, calls.device, &count, entries.data());
    });
    any_list = any_list || listed;
    for (std::size_t at = 0; listed && at < count * stride; at += stride) {
      const auto pid = *little_endian(entries, at, 4);
      const auto bytes = *little_endian(entries, at + offsetof(ProcessInfo, bytes), 8);
      const auto slice = stride < sizeof(ProcessInfo)
                             ? 0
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

std::optional<Seconds> Processes::add_shares(Calls& calls, Uses& uses) {
  std::vector<ProcessSample> samples;
  unsigned count = 0;
  const bool fetched = fetch_growing(calls, count, [&] {
    samples.assign(count, {});
    return calls.run(subject::process_utilization, calls.api.process_samples, calls.device,
                     samples.data(), &count, cursor_);
  });
  if (!fetched)
    return calls.status() == Status::not_found ? std::optional(Seconds{0}) : std::nullopt;
  samples.resize(count);
  std::erase_if(samples, [&](const auto& sample) {
    return !is_pid(sample.pid) || sample.microseconds <= cursor_;
  });
  calls.out.sentinels += std::erase_if(samples, [](const auto& s) {
    return std::max({s.sm, s.encoder, s.decoder}) > 100;
  });

  const std::uint64_t since = cursor_;
  std::map<unsigned, int> per_process;
  for (const auto& sample : samples) ++per_process[sample.pid];
  double all_sm = 0;
  for (const auto& sample : samples) {
    const double weight = 0.01 / per_process[sample.pid];
    Use& use = uses[Pid{sample.pid}];
    use.sm += sample.sm * weight;
    use.encoder += sample.encoder * weight;
    use.decoder += sample.decoder * weight;
    all_sm += sample.sm * weight;
    cursor_ = std::max(cursor_, sample.microseconds);
  }
  // Time-sliced processes can each be given the whole GPU's load.
  if (Utilization device{}; all_sm > 1) {
    const bool known =
        calls.run(subject::utilization, calls.api.utilization, calls.device, &device) &&
        device.gpu > 0;
    for (auto& [pid, use] : uses)
      use.sm *= (known ? std::min(device.gpu, 100U) / 100.0 : 1) / all_sm;
  }

  // After an idle spell the cursor is old, and the samples cover only the time since our last call.
  if (!calls.out.elapsed) return Seconds{0};
  const Seconds by_cursor{static_cast<double>(cursor_ - since) / 1e6};
  return by_cursor <= *calls.out.elapsed + Seconds{1} ? by_cursor : *calls.out.elapsed;
}

void Processes::read(Calls& calls) {
  Uses uses;
  if (is_under_wddm(calls) || !list(calls, uses)) return;
  const auto covered = add_shares(calls, uses);

  calls.out.clients.emplace();
  std::set<Pid> drawing;
  for (const auto& [pid, use] : uses) {
    const bool computes = use.is_listed ? use.computes : !drawing_.contains(pid);
    if (!computes) drawing.insert(pid);

    Client& client = calls.out.clients->emplace_back(Client{.id = to_string(pid), .pid = pid});
    for (const auto& [slice, bytes] : use.bytes)
      client.memory_bytes["vram"] += static_cast<double>(bytes);
    if (covered) {
      client.busy_seconds[std::string(computes ? engine::compute : engine::render)] =
          use.sm * covered->count();
      if (use.encoder > 0)
        client.busy_seconds[std::string(engine::encode)] = use.encoder * covered->count();
      if (use.decoder > 0)
        client.busy_seconds[std::string(engine::decode)] = use.decoder * covered->count();
    }
  }
  drawing_ = std::move(drawing);
}

}  // namespace gputally::nvml
