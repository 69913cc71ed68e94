// Divides a budget so that nobody's demand takes from one who asks for less.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace gputally::perfdata {

// How many of a process's counters may be exported, and how many it has.
struct Allowance {
  bool take() { return ++wanted <= granted; }

  std::size_t granted = 0;
  std::size_t wanted = 0;
};

using Amounts = std::map<std::string, std::size_t>;  // by owner

// Each gets what it asks for, up to a level that is the same for all.
inline Amounts fair_shares(Amounts demands, std::size_t budget) {
  std::vector<std::size_t*> rising;
  for (auto& [owner, demand] : demands) rising.push_back(&demand);
  std::stable_sort(rising.begin(), rising.end(),
                   [](const auto* a, const auto* b) { return *a < *b; });
  for (std::size_t waiting = rising.size(); std::size_t * demand : rising) {
    *demand = std::min(*demand, budget / waiting--);
    budget -= *demand;
  }
  return demands;
}

}  // namespace gputally::perfdata
