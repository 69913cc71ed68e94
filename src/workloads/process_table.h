// The one table of processes, which every collector shares: which processes there are, which are
// worth a look, and what each is called, also for a while after it has ended. Any thread.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "model/event.h"
#include "workloads/process_namer.h"

namespace gputally {

struct Process {
  Group group;
  std::uint64_t start_time = 0;  // as in Description
  bool is_alive = false;         // when it was last read
};

// What collectors look for among all processes.
enum class Sought { gpu_files, perfdata_files };

class ProcessTable {
 public:
  ProcessTable(const Roots& roots, WorkloadSettings settings)
      : procfs_(roots.procfs), namer_(roots, settings) {}

  // A process that has just ended keeps its name, for its last use. `client` is any text that
  // changes when the pid passes to another process, and lets an old name be read less often.
  Process identify(Pid pid, Instant now, std::string_view client = {});

  struct Look {
    Pid pid{};
    bool predates_exporter = false;
    bool is_young = false;   // it will be looked at again in the next round
    std::uint64_t mark = 0;  // the caller's own, kept from one look to the next
    Seconds next_in{};       // for the caller to set
  };

  // One round of a search: calls `look` for each process that is due. Linux only.
  void search(Sought sought, Instant now, const std::function<void(Look&)>& look);
  // As of the latest round of any search.
  bool lists(Pid pid);

 private:
  static constexpr std::size_t searches = 2;

  struct Name {
    Process process;
    Instant young_until;
    Instant read_at;
    Instant asked_at;
  };
  struct Entry {
    Pid pid{};
    std::uint64_t inode = 0;  // of its folder: a new process with an old pid has another
    Instant young_until;
    std::array<Instant, searches> due{};
    std::array<std::uint64_t, searches> marks{};
  };

  void relist(Instant now, std::optional<Instant> last_round);
  Entry* find(Pid pid);

  const Path procfs_;
  ProcessNamer namer_;

  // Two locks, so that listing, which is slow, holds up no name. Looks hold neither.
  std::mutex names_mutex_;
  std::unordered_map<std::uint64_t, Name> names_;  // by pid and client
  Instant pruned_at_;

  std::mutex list_mutex_;
  std::vector<Entry> entries_;  // sorted by pid
  std::optional<Instant> listed_at_;
  std::string census_;
  std::array<std::optional<Instant>, searches> last_rounds_;
};

// Gives a group to each client of a reading that has only a pid.
void name_clients(Event& event, ProcessTable& processes);

}  // namespace gputally
