// All series of one GPU, merged from the probes ("feeds") that see it. Each series has one owner:
// the best-ranked feed that has ever given it. One thread at a time.
#pragma once

#include <array>
#include <bitset>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "ledger/energy_split.h"
#include "ledger/statement.h"
#include "ledger/trend.h"
#include "ledger/windows.h"
#include "metrics/source.h"

namespace gputally {

// The lowest rank leads.
enum class Rank : int {};

// One line of the page. The views last only for the call that is given the row.
struct Row {
  Metric metric;
  std::string_view gpu;        // empty for the host
  std::string_view gpu_label;  // gpu="0000:0c:00.0"
  std::string_view labels;
  double value = 0;
};
using RowVisitor = std::function<void(const Row&)>;

class Account {
 public:
  // How long a removed GPU, or a gauge that is no longer given, is remembered.
  static constexpr Seconds memory = std::chrono::minutes(15);

  explicit Account(std::string_view gpu);

  void attach(Rank rank, std::string_view source, const Identity& identity);
  void detach(Rank rank, Instant now);
  void post(Rank rank, const Statement& statement);
  // Returns whether any feed is left.
  bool forget_old(Instant now);

  // Settles what `visit` will show. `late` feeds did not answer this scrape in time.
  void prepare(Instant now, const std::set<Rank>& late);
  void visit(Metric metric, const RowVisitor& visitor) const;
  const Trend& trend() const { return trend_; }

 private:
  static constexpr Rank nobody{std::numeric_limits<int>::max()};

  using FamilySet = std::bitset<catalogue.size()>;

  struct Feed {
    std::string source;
    FamilySet ever_given;
    Identity identity;
    Identity learned;            // from the device itself
    std::optional<State> state;  // empty before the first statement
    bool answering = false;
    std::optional<Instant> read_at;
    std::optional<Instant> detached_at;
    std::optional<Method> busy_method;
    std::optional<Method> energy_method;
  };
  struct Series {
    Rank owner = nobody;
    double value = 0;
    bool given = false;  // by the owner's last complete statement, or since
    Instant given_at;
    std::optional<double> last_count;
    Peak peak;
  };

  Series* claim(Rank rank, const SeriesKey& key, Instant now);
  void post_rises(Rank rank, const Statement& statement);
  void post_split_energy(Instant now);
  void post_trend(const Statement& statement);
  Rank activity_owner() const;
  void post_count(Rank rank, const Fact<double>& count, Instant now);
  void withdraw_unnamed(Rank rank, const Statement& statement);
  void visit_summary(Metric count, const RowVisitor& visitor) const;
  const SeriesKey& info_key();
  void add_status(SeriesKey key, double value);
  void describe_method(std::string_view quantity, Metric total,
                       std::optional<Method> Feed::*method);
  std::optional<double> shown_value(Metric metric, const Series& series) const;

  std::string gpu_;  // empty for the host's account
  std::string gpu_label_;
  std::map<Rank, Feed> feeds_;
  std::array<std::map<std::string, Series>, catalogue.size()> families_;
  FamilySet ever_given_;  // spares a scrape most of that array
  EnergySplit energy_split_;
  Trend trend_;
  std::optional<SeriesKey> info_key_;  // empty after a change of identity
  Instant prepared_at_;
  std::vector<Fact<double>> status_;  // the series that describe the feeds themselves
};

}  // namespace gputally
