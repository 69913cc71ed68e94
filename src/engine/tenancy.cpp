#include "engine/tenancy.h"

#include "model/vocabulary.h"

namespace gputally {

void Tenancy::hold(const Holdings& holdings, Limits limits, Instant now) {
  for (const auto& [partition, list] : holdings)
    lots_.try_emplace(partition, partition, limits.max_holders);
  const Instant born_at = birth_time(now, shown_at_);
  for (auto& [partition, lot] : lots_) {
    const auto its = holdings.find(partition);
    lot.hold(its == holdings.end() ? std::vector<Holding>{} : its->second, now, born_at,
             limits.scrape_interval);
  }
  std::erase_if(lots_, [](const auto& entry) { return entry.second.is_empty(); });
}

Lot* Tenancy::held(const std::string& partition) {
  const auto lot = lots_.find(partition);
  return lot != lots_.end() && lot->second.is_held() ? &lot->second : nullptr;
}

void Tenancy::take_slices(const Statement& statement) {
  if (!statement.slice_names) return;
  std::map<std::string, SliceEnergy::Slice> slices;
  for (const auto& [partition, name] : *statement.slice_names)
    slices[partition] = energy_.slices[partition];
  for (const auto& [key, bytes] : statement.gauges) {
    if (key.metric != Metric("gpu_partition_memory_size_bytes")) continue;
    if (const auto slice = slices.find(key.labels.values); slice != slices.end())
      slice->second.bytes = bytes;
  }
  if (slices.empty()) energy_ = {};
  energy_.slices = std::move(slices);
}

void Tenancy::add_slice_time(std::string_view partition, double busy_seconds) {
  const auto slice = energy_.slices.find(std::string(partition));
  if (slice == energy_.slices.end()) return;
  slice->second.busy_seconds += busy_seconds;
  slice->second.has_busy_time = true;
  if (Lot* lot = held(slice->first)) lot->add_use(busy_seconds, 0);
}

// Whoever holds the whole GPU pays for each slice that nobody else holds.
void Tenancy::add_use(double busy_seconds, double joules, SliceEnergy::Power power, Instant now) {
  Lot* whole = held("");
  if (whole != nullptr) whole->add_use(busy_seconds, energy_.slices.empty() ? joules : 0);
  if (energy_.slices.empty()) return;
  for (const auto& [partition, share] : energy_.divide(joules, power, now)) {
    Lot* slice = held(partition);
    if (Lot* payer = slice != nullptr ? slice : whole) payer->add_use(0, share);
  }
}

void Tenancy::attribute(const ClientWindow& window) {
  Lot* whole = held("");
  if (whole == nullptr) return;
  for (const auto& [group, work] : window.groups)
    whole->attribute({group, {}, std::max(work.core_seconds, work.proven_seconds)});
}

// Samples of a video engine are beside the GPU's busy time, and not a part of it.
void Tenancy::attribute(const std::vector<Charge>& charges) {
  Lot* whole = held("");
  if (whole == nullptr) return;
  for (Charge charge : charges) {
    if (charge.engine == engine::encode || charge.engine == engine::decode) charge.seconds = 0;
    whole->attribute(charge);
  }
}

void Tenancy::show(Lot::Meters meters, Instant now, std::vector<Sample>& samples) {
  shown_at_ = now;
  for (const auto& [partition, lot] : lots_) {
    const auto slice = energy_.slices.find(partition);
    const bool has_slice_time = slice != energy_.slices.end() && slice->second.has_busy_time;
    lot.show({partition.empty() ? meters.has_busy_time : has_slice_time, meters.has_energy}, now,
             samples);
  }
}

}  // namespace gputally
