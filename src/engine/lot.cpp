#include "engine/lot.h"

#include <cmath>
#include <utility>

namespace gputally {
namespace {

constexpr double recent_seconds = 4;

bool works_for(const Workload& process, const Holding& holding) {
  const Workload& holder = holding.holder;
  if (!holder.slurm_job.empty()) {
    return process.slurm_job == holder.slurm_job ||
           (!holding.cgroup_job.empty() && process.slurm_job == holding.cgroup_job);
  }
  if (!holder.batch_job.empty()) return process.batch_job == holder.batch_job;
  // A long pod name leaves no room for the container's in the name of its log.
  return process.pod_namespace == holder.pod_namespace && process.pod == holder.pod &&
         (process.container == holder.container || process.container.empty());
}

}  // namespace

void Lot::pass_time(Instant now) {
  constexpr double fading_seconds = 120;
  const double span = std::max(Seconds(now - std::exchange(held_at_, now)).count(), 0.0);
  const double kept = is_shared() ? std::exp(-span / fading_seconds) : 0;
  for (auto& [group, bill] : bills_) bill.recent_seconds *= std::exp(-span / recent_seconds);
  explained_seconds_ *= kept;
  unexplained_seconds_ *= kept;
  for (const Tenant& tenant : tenants_) tenant.bill->held_seconds += span;
}

void Lot::hold(const std::vector<Holding>& holdings, Instant now, Instant born_at,
               Seconds scrape_interval) {
  const auto let_go = [](const Group&, const Bill&) {};
  bills_.begin_round(held_at_);
  share_loose_energy(now);
  pass_time(now);
  std::vector<Tenant> tenants;
  for (const Holding& holding : holdings) {
    const Group group = Group::of_holder(holding.holder);
    if (std::any_of(tenants.begin(), tenants.end(),
                    [&](const Tenant& tenant) { return tenant.group == group; }))
      continue;
    Bill& bill = bills_.admit(group, now, scrape_interval, let_go).second;
    if (bill.born_at == Instant{}) bill.born_at = born_at;
    tenants.push_back({holding, group, &bill});
  }
  if (tenants.size() < 2)
    share_equally(std::exchange(unbilled_joules_, 0) + std::exchange(loose_joules_, 0));
  tenants_ = std::move(tenants);
  bills_.expire(now, now, scrape_interval, let_go);

  // A total that stands still would call busy holders idle.
  const bool is_known = !is_shared() || !is_blind();
  for (const Tenant& tenant : tenants_) tenant.bill->is_busy_time_known = is_known;
}

// The meter and the clients are not read at one moment, so such energy is likeliest a worker's.
void Lot::share_loose_energy(Instant now) {
  double worked = 0;
  for (const Tenant& tenant : tenants_) worked += tenant.bill->recent_seconds;
  if (worked > 0.1 && !is_blind()) {
    for (const Tenant& tenant : tenants_)
      tenant.bill->joules += loose_joules_ * tenant.bill->recent_seconds / worked;
  } else if (Seconds(now - loose_since_).count() > recent_seconds) {
    share_equally(loose_joules_);
  } else if (loose_joules_ > 0) {
    return;
  }
  loose_joules_ = 0;
  loose_since_ = now;
}

// Whether we cannot tell who of its tenants works. Drivers never say who used a slice.
bool Lot::is_blind() const {
  return !partition_.empty() || unexplained_seconds_ > std::max(explained_seconds_, 5.0);
}

void Lot::share_equally(double joules) {
  for (const Tenant& tenant : tenants_)
    tenant.bill->joules += joules / static_cast<double>(tenants_.size());
}

void Lot::add_use(double busy_seconds, double joules) {
  if (tenants_.size() == 1) tenants_.front().bill->busy_seconds += busy_seconds;
  if (is_shared() && partition_.empty()) {
    unbilled_joules_ += joules;
  } else {
    share_equally(joules);
  }
}

Lot::Tenant* Lot::tenant_of(const Group& group) {
  if (!group) return nullptr;
  const auto found = std::find_if(tenants_.begin(), tenants_.end(), [&](const Tenant& tenant) {
    return works_for(*group, tenant.holding);
  });
  return found == tenants_.end() ? nullptr : &*found;
}

// The books lag, and may speak of a time before the sharing began. No joule is billed twice.
void Lot::attribute(const Charge& charge) {
  if (!is_shared()) return;
  const double joules = std::min(charge.joules, unbilled_joules_);
  unbilled_joules_ -= joules;
  Tenant* tenant = tenant_of(charge.group);
  if (tenant != nullptr) {
    explained_seconds_ += charge.seconds;
    tenant->bill->recent_seconds += charge.seconds;
    tenant->bill->busy_seconds += charge.seconds;
    tenant->bill->joules += joules;
    return;
  }
  unexplained_seconds_ += charge.seconds;
  if (charge.group || charge.is_idle_power) return share_equally(joules);
  loose_joules_ += joules;
}

void Lot::show(Meters meters, Instant now, std::vector<Sample>& samples) const {
  for (const Tenant& tenant : tenants_) {
    const Holding& is = tenant.holding;
    samples.push_back({series_key("gpu_allocation_info",
                                  {is.scheduler, partition_, is.account, is.slurm_partition,
                                   is.batch_queue, is.user},
                                  tenant.group),
                       1});
  }
  const double since = std::max(Seconds(now - held_at_).count(), 0.0);
  for (const auto& entry : bills_) {
    const Bill& bill = entry.second;
    const auto add = [&](Metric metric, double value) {
      samples.push_back({series_key(metric, {partition_}, entry.first), value, bill.born_at});
    };
    const auto holding = std::count_if(tenants_.begin(), tenants_.end(),
                                       [&](const Tenant& tenant) { return tenant.bill == &bill; });
    add("gpu_allocated_seconds_total", bill.held_seconds + static_cast<double>(holding) * since);
    if (meters.has_busy_time && bill.is_busy_time_known)
      add("gpu_allocation_busy_seconds_total", bill.busy_seconds);
    if (meters.has_energy) add("gpu_allocation_energy_joules_total", bill.joules);
  }
}

}  // namespace gputally
