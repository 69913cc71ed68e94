#include "engine/client_window.h"

#include <algorithm>

namespace gputally {

void ClientWindow::extend(ClientWindow next) {
  end = next.end;
  groups.merge(next.groups);
  for (auto& [group, more] : next.groups) {
    GroupWork& work = groups.at(group);
    work.seconds += more.seconds;
    work.core_seconds += more.core_seconds;
    work.proven_seconds += more.proven_seconds;
    work.timing = std::max(work.timing, more.timing);
    work.engine = std::move(more.engine);
    for (const auto& [engine, seconds] : more.sampled_seconds)
      work.sampled_seconds[engine] += seconds;
    work.unseen_seconds += more.unseen_seconds;
    work.was_sampled = work.was_sampled || more.was_sampled;
    work.last_share = std::max(work.last_share, more.last_share);
  }
}

}  // namespace gputally
