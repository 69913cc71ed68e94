// Which processes hold which card open. One probe searches /proc for all cards, and each card's
// own probe reads the statistics, so that a stuck card holds up no other.
#pragma once

#include <map>

#include "collectors/drm/card.h"
#include "host/latest.h"
#include "model/source.h"
#include "workloads/process_table.h"

namespace gputally::drm {

struct Holder {
  Pid pid;
  std::string descriptor;
  bool predates_exporter = false;
};

struct Holders {
  using ByCard = std::map<std::string, std::vector<Holder>>;

  // Empty until the first search is done.
  std::optional<std::vector<Holder>> of(const std::string& card);

  Latest<std::vector<Card>> cards;
  Latest<ByCard> by_card;
};

std::unique_ptr<Probe> make_holder_search(const Path& procfs,
                                          std::shared_ptr<ProcessTable> processes,
                                          std::shared_ptr<Holders> holders);

}  // namespace gputally::drm
