// Which processes hold which card open. One search of /proc serves all cards, and each card's own
// probe reads the statistics, so that a stuck card holds up no other. Any thread.
#pragma once

#include <map>

#include "collectors/drm/card.h"
#include "host/latest.h"
#include "host/procfs.h"
#include "model/source.h"
#include "workloads/process_table.h"

namespace gputally::drm {

struct Holder {
  Pid pid;
  std::string folder;  // in procfs: the process's, or a thread's
  std::string descriptor;
  bool predates_exporter = false;
  bool uses_rocm = false;     // the process holds /dev/kfd too
  bool has_one_card = false;  // and no card but this

  // Its entry in "fd" or "fdinfo".
  std::string file(const char* list) const { return folder + "/" + list + "/" + descriptor; }
};

class Holders {
 public:
  Holders(Path procfs, std::shared_ptr<ProcessTable> processes)
      : procfs_(std::move(procfs)), processes_(std::move(processes)) {}

  void set_cards(std::vector<Card> cards) { cards_.publish(std::move(cards)); }
  // Empty until the first search is done.
  std::optional<std::vector<Holder>> of(const std::string& card);

  // The regular round, which is as thorough as the cards have asked for.
  void search(Reading& out);
  // A card's probe says this before each reading. With `is_quick` or for unexplained work, it gets
  // a round of its own if that can be afforded.
  void attend(Attention attention, bool is_quick, Instant now);

 private:
  using ByCard = std::map<std::string, std::vector<Holder>>;
  struct Held {
    std::string card;
    Holder holder;
  };
  struct Findings {
    bool denied = false;
    std::vector<Held> held;
  };

  void earn(Instant now);
  ProcessTable::Round plan_round(std::size_t least_looks, Instant now) const;
  void run_round(std::size_t least_looks, Instant now);
  void look(ProcessTable::Look& due, const std::vector<Card>& cards, Instant now);

  const Path procfs_;
  const std::shared_ptr<ProcessTable> processes_;
  Latest<std::vector<Card>> cards_;
  Latest<ByCard> by_card_;

  std::mutex mutex_;                            // for the rest
  std::unordered_map<Pid, Findings> findings_;  // of those that hold a card, or are hidden
  std::optional<Instant> searched_at_;
  Instant earned_at_;
  Seconds budget_{};  // of CPU time, by estimate
  Instant found_at_;  // a new holder
  Instant working_at_;
  Instant unexplained_since_;
  Instant unexplained_at_;
};

std::unique_ptr<Probe> make_holder_search(std::shared_ptr<Holders> holders);

}  // namespace gputally::drm
