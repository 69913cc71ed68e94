// Runs the engine on the real clock: a scheduler that also watches for overdue calls, and a crew
// of threads that carry out its jobs, in this process or in helpers. Any thread.
#pragma once

#include "engine/policy.h"
#include "helper/launcher.h"
#include "model/view.h"
#include "workloads/process_table.h"

namespace gputally {

// How long the library waits for the first search for GPUs.
inline constexpr Seconds longest_discovery{10};

struct ViewWish {
  Seconds patience = read_deadline;
  std::string only_gpu;  // empty for all
  bool wants_trends = false;
  std::optional<Instant> last_view;  // as in Scrape
  bool closes_books = false;         // likewise
};

class Runtime {
 public:
  // Earlier sources lead later ones where both see a GPU. With no launcher there are no helpers.
  // Throws std::system_error if the scheduler's thread cannot start.
  Runtime(std::vector<SourceRecipe> sources, const Policy& policy,
          std::shared_ptr<ProcessTable> processes, std::shared_ptr<Launcher> launcher);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  // The first discovery is done or overdue.
  bool is_ready();
  // Each returns whether that came about in time.
  bool wait_for_discovery(Seconds patience);
  bool wait_until_primed(Seconds patience);
  bool has_gpus();

  // Takes a full reading of every device that answers in time.
  View scrape(const ViewWish& wish = {});

  // Of the last readings, at once.
  View last_view();

  // Returns whether every thread ended in time. Scrapes still work, on the last readings.
  bool stop(Seconds patience);

 private:
  class Core;
  const std::shared_ptr<Core> core_;  // a stuck thread keeps it alive
};

}  // namespace gputally
