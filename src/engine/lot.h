// One whole GPU or one slice, and the bills of those who hold it or did a while ago.
#pragma once

#include "engine/remainder.h"
#include "model/holding.h"
#include "model/view.h"
#include "workloads/group_table.h"

namespace gputally {

class Lot {
 public:
  // Which of the GPU's or the slice's totals there are to bill from.
  struct Meters {
    bool has_busy_time = false;
    bool has_energy = false;
  };

  Lot(std::string partition, std::size_t max_holders)
      : partition_(std::move(partition)), bills_(max_holders) {}
  Lot(const Lot&) = delete;
  Lot& operator=(const Lot&) = delete;

  // All who hold it from now on. A bill that is new counts as born at `born_at`.
  void hold(const std::vector<Holding>& holdings, Instant now, Instant born_at,
            Seconds scrape_interval);
  bool is_held() const { return !tenants_.empty(); }
  bool is_empty() const { return bills_.empty(); }

  // Its own use, which a sole holder gets at once.
  void add_use(double busy_seconds, double joules);
  // Whose some of that use was, which matters while it is shared.
  void attribute(const Charge& charge);

  void show(Meters meters, Instant now, std::vector<Sample>& samples) const;

 private:
  struct Bill {
    Instant born_at;
    double held_seconds = 0;
    double busy_seconds = 0;
    double joules = 0;
    double recent_seconds = 0;  // of its own work while it shared; they fade within seconds
    bool is_busy_time_known = true;
  };
  struct Tenant {
    Holding holding;
    Group group;
    Bill* bill = nullptr;  // several share one past the cap
  };

  bool is_shared() const { return tenants_.size() > 1; }
  void pass_time(Instant now);
  void share_loose_energy(Instant now);
  bool is_blind() const;
  void share_equally(double joules);
  Tenant* tenant_of(const Group& group);

  std::string partition_;  // empty for the whole GPU
  GroupTable<Bill> bills_;
  std::vector<Tenant> tenants_;
  Instant held_at_;
  double unbilled_joules_ = 0;  // wait for the books to say whose they were
  // Energy above idle that is nobody's waits a moment, to see who is working.
  double loose_joules_ = 0;
  Instant loose_since_;
  // Of the last minutes, while it was shared: busy time that was a tenant's, and that was not.
  double explained_seconds_ = 0;
  double unexplained_seconds_ = 0;
};

}  // namespace gputally
