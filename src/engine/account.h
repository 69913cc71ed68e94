// One GPU, or the host, as its probes tell of it: which of them leads, and so what it is and
// whether it is up. Its series, its books, its holders and its trend each have their own class.
#pragma once

#include <set>

#include "engine/books.h"
#include "engine/series_table.h"
#include "engine/tenancy.h"
#include "engine/vigil.h"

namespace gputally {

class Account {
 public:
  explicit Account(const std::string& gpu) : gpu_(gpu), series_(gpu.empty()) {}

  void attach(const ProbeId& probe, std::string_view source, const Identity& identity);
  // It then leads nothing and owns nothing. With no probe left, the GPU is down.
  void detach(const ProbeId& probe, Instant now);
  // As if it had never been attached.
  void forget(const ProbeId& probe);
  void post(const ProbeId& probe, Statement statement);
  void close_books(Instant now) { post_settlement(books_.close(), now); }
  void forget_old(Instant now);
  bool is_empty() const { return members_.empty(); }

  // Adds to a view that may have `missing` and `samples` already. `late` probes count as lost.
  // Returns false for a GPU that has not been read yet.
  bool describe(Instant now, const std::set<ProbeId>& late, DeviceView& view);
  Trend trend() const;
  bool has_busy_figure() const { return books_.has_busy_figure(); }
  const Vigil& vigil() const { return vigil_; }
  const std::optional<BusyWindow>& latest_use() const { return books_.latest_use(); }

  bool is_gone() const;
  Identity identity() const;
  const std::vector<SliceName>& slice_names() const { return slice_names_; }
  Tenancy& tenancy() { return tenancy_; }

 private:
  struct Member : SeriesTable::Owner {
    std::string source;
    Identity listed;
    Identity learned;            // from the device itself
    std::optional<State> state;  // empty before the first statement
    Instant read_at;             // of its oldest gauges
    std::optional<Instant> detached_at;
    std::optional<Method> busy_method;
    std::optional<Method> energy_method;
  };

  const Member* leader(const std::set<ProbeId>& late = {}) const;
  const Member* activity_owner() const;
  void post_rises(Member& member, const Statement& statement);
  void post_settlement(const Books::Settlement& settlement, Instant now);
  void post_trend(const Statement& statement);
  void add_status(const Member* leading, Instant now, DeviceView& view) const;

  std::string gpu_;
  std::map<ProbeId, Member> members_;
  SeriesTable series_;
  Books books_;
  Vigil vigil_;
  Tenancy tenancy_;
  std::vector<SliceName> slice_names_;
  ProbeId clients_from_;
  std::optional<ProbeId> energy_from_;
  double idle_in_advance_ = 0;  // seconds counted as idle that proved to be busy
  Trend trend_;
};

using Accounts = std::map<std::string, Account>;  // by GPU; "" for the host

}  // namespace gputally
