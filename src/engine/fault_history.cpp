#include "engine/fault_history.h"

namespace gputally {
namespace {

constexpr std::size_t most_codes = 256;
// The log is read every 2 s, and NVML's events on each tick, which can be 8 s after the last.
constexpr Seconds same_fault{10};

template <class Key>
std::optional<FaultHistory::Standing> find_in(const std::map<Key, FaultHistory::Standing>& all,
                                              Key key) {
  const auto found = all.find(key);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void FaultHistory::count_xid(const GpuFault& fault, Witness witness, Instant born_at) {
  if (xids_.size() >= most_codes && !xids_.contains(fault.code)) return;
  const auto [entry, is_new] = xids_.try_emplace(fault.code);
  Count& count = entry->second;
  if (is_new && !fault.is_old) count.born_at = born_at;
  // NVML tells of a GPU's own fault once for each channel that is open.
  const bool is_per_channel =
      witness == Witness::nvml && class_of_xid(fault.code, false) >= XidClass::reset;
  const bool is_recent =
      count.last_at && std::chrono::abs(fault.time - *count.last_at) < same_fault;
  if (is_recent && (witness != count.last_witness || is_per_channel)) return;
  ++count.times;
  if (count.last_at > fault.time) return;
  count.last_at = fault.time;
  count.last_witness = witness;
  count.last_unix_time = fault.unix_time;
  if (!last_xid_ || xids_.at(*last_xid_).last_at <= fault.time) last_xid_ = fault.code;
}

// Jobs that a hang or a reset has ended stay ended, and memory stays worn.
void FaultHistory::clear_until(Instant time) {
  std::erase_if(classes_, [&](const auto& entry) {
    return entry.first >= XidClass::suspect && entry.second.time <= time;
  });
  for (const auto incident : {Incident::needs_reset, Incident::needs_reboot, Incident::switch_xid})
    incidents_.erase(incident);
}

void FaultHistory::add(const GpuFault& fault, Witness witness, Instant born_at) {
  const Standing standing{fault.time, fault.code};
  switch (fault.incident) {
    case Incident::recovered:
    case Incident::driver_loaded: return clear_until(fault.time);
    case Incident::xid: {
      count_xid(fault, witness, born_at);
      Standing& latest =
          classes_.try_emplace(class_of_xid(fault.code, fault.is_fatal), standing).first->second;
      if (latest.time <= fault.time) latest = standing;
      return;
    }
    case Incident::switch_xid: {
      count_xid(fault, witness, born_at);
      const auto worst = this->standing(Incident::switch_xid);
      const bool is_milder = worst && stops_switch(worst->code) && !stops_switch(fault.code);
      if (!fault.is_fatal || is_milder) return;
      break;
    }
    case Incident::hang: ++hangs_; break;
    case Incident::reset: ++resets_; break;
    default: break;
  }
  incidents_[fault.incident] = standing;
}

std::optional<FaultHistory::Standing> FaultHistory::standing(Incident incident) const {
  return find_in(incidents_, incident);
}

std::optional<FaultHistory::Standing> FaultHistory::standing(XidClass kind) const {
  return find_in(classes_, kind);
}

void FaultHistory::show(bool counts_hangs, std::vector<Sample>& samples) const {
  for (const auto& [code, count] : xids_) {
    const auto label = std::to_string(code);
    samples.push_back({series_key("gpu_xid_errors_total", {label}), count.times, count.born_at});
    if (count.last_at)
      samples.push_back(
          {series_key("gpu_xid_last_timestamp_seconds", {label}), count.last_unix_time});
  }
  if (last_xid_) samples.push_back({{"gpu_xid_last_code"}, static_cast<double>(*last_xid_)});
  if (!counts_hangs) return;
  samples.push_back({{"gpu_hangs_total"}, hangs_});
  samples.push_back({{"gpu_resets_total"}, resets_});
}

void FaultHistory::show_as_switch(std::string_view address, std::vector<Sample>& samples) const {
  for (const auto& [code, count] : xids_)
    samples.push_back({series_key("gpu_switch_xid_errors_total", {address, std::to_string(code)}),
                       count.times, count.born_at});
}

}  // namespace gputally
