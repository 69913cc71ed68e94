#include "collectors/nvml/gpm.h"

namespace gputally::nvml {
namespace {

constexpr Seconds shortest_span{0.12};  // the driver refreshes every 100 ms

struct Wanted {
  GpmId id;
  std::optional<Metric> whole;
  std::optional<Metric> slice;
  std::string_view pipe;
};

constexpr Metric whole_pipe = "gpu_pipe_active_seconds_total";
constexpr Metric slice_pipe = "gpu_partition_pipe_active_seconds_total";
constexpr auto wanted = std::to_array<Wanted>({
    {GpmId::graphics, {}, Metric("gpu_partition_busy_seconds_total"), {}},
    {GpmId::sm,
     Metric("gpu_sm_active_seconds_total"),
     Metric("gpu_partition_sm_active_seconds_total"),
     {}},
    {GpmId::occupancy,
     Metric("gpu_sm_occupancy_seconds_total"),
     Metric("gpu_partition_sm_occupancy_seconds_total"),
     {}},
    {GpmId::dram,
     Metric("gpu_dram_active_seconds_total"),
     Metric("gpu_partition_dram_active_seconds_total"),
     {}},
    {GpmId::tensor, whole_pipe, slice_pipe, "tensor"},
    {GpmId::fp16, whole_pipe, slice_pipe, "fp16"},
    {GpmId::fp32, whole_pipe, slice_pipe, "fp32"},
    {GpmId::fp64, whole_pipe, slice_pipe, "fp64"},
    {GpmId::pcie_transmit, Metric("gpu_pcie_transmitted_bytes_total"), {}, {}},
    {GpmId::pcie_receive, Metric("gpu_pcie_received_bytes_total"), {}, {}},
    {GpmId::c2c_transmit, Metric("gpu_c2c_transmitted_bytes_total"), {}, {}},
    {GpmId::c2c_receive, Metric("gpu_c2c_received_bytes_total"), {}, {}},
});

bool is_c2c(GpmId id) { return id == GpmId::c2c_transmit || id == GpmId::c2c_receive; }

bool is_traffic(GpmId id) {
  return id == GpmId::pcie_transmit || id == GpmId::pcie_receive || is_c2c(id);
}

}  // namespace

bool has_gpm(Calls& calls) {
  GpmSupport support{.version = 1};
  return calls.run("GPM", calls.api.gpm_support, calls.device, &support) &&
         support.is_supported != 0;
}

Gpm::Gpm(const Api& api, std::optional<unsigned> slice, Instant now, bool has_c2c)
    : api_(api),
      slice_(slice),
      epoch_(static_cast<std::uint64_t>(now.time_since_epoch().count())),
      has_c2c_(has_c2c) {
  for (GpmSample* sample : {&older_, &newer_}) {
    if (api_.gpm_allocate(sample) != Status::success) *sample = nullptr;
  }
}

Gpm::~Gpm() {
  for (GpmSample sample : {older_, newer_}) {
    if (sample != nullptr) api_.gpm_free(sample);
  }
}

void Gpm::add_interval(Calls& calls, Seconds span) {
  const auto query = std::make_unique<GpmQuery>(GpmQuery{1, 0, older_, newer_});
  for (const auto& metric : wanted) {
    if ((slice_ ? metric.slice : metric.whole) && (has_c2c_ || !is_c2c(metric.id)))
      query->metrics[query->count++] = {metric.id, Status::not_supported};
  }
  if (!calls.run("GPM", api_.gpm_metrics, query.get())) return;
  for (const auto& [id, status, value, description] :
       std::span(query->metrics).first(query->count)) {
    if (status != Status::success) continue;
    const double per_second = is_traffic(id) ? value * (1U << 20U) : value / 100;
    if (!(is_traffic(id) ? possible::traffic : possible::ratio).holds(per_second)) {
      ++calls.out.sentinels;
      continue;
    }
    totals_[id].amount += per_second * span.count();
    totals_[id].is_current = true;
  }
}

void Gpm::advance(Calls& calls) {
  for (auto& [id, total] : totals_) total.is_current = false;
  const bool sampled = slice_
                           ? calls.run("GPM", api_.gpm_slice_sample, calls.device, *slice_, newer_)
                           : calls.run("GPM", api_.gpm_sample, calls.device, newer_);
  if (!sampled) return;
  const Instant now = calls.out.time;
  if (older_time_) add_interval(calls, now - *older_time_);
  std::swap(older_, newer_);
  older_time_ = now;
}

void Gpm::sample(Calls& calls) {
  if (older_ == nullptr || newer_ == nullptr) return;
  if (!older_time_ || calls.out.time - *older_time_ >= shortest_span) advance(calls);

  const auto partition = slice_ ? std::to_string(*slice_) : "";
  for (const auto& [id, whole, slice, pipe] : wanted) {
    const auto total = totals_.find(id);
    if (total == totals_.end() || !total->second.is_current) continue;
    const CounterRule rule{.per_unit = is_traffic(id) ? 1 : 1e6, .epoch = epoch_};
    const auto raw = static_cast<std::uint64_t>(total->second.amount * rule.per_unit);
    if (slice_) {
      calls.out.counter(*slice, {partition, pipe}, raw, rule);
    } else {
      calls.out.counter(*whole, {pipe}, raw, rule);
    }
  }
}

}  // namespace gputally::nvml
