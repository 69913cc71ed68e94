// The one table of processes, which every collector shares: which processes there are, which are
// worth a look, and what each is called, also for a while after it has ended. Any thread.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <mutex>
#include <unordered_map>

#include "host/procfs.h"
#include "model/event.h"
#include "workloads/process_namer.h"

namespace gputally {

struct Process {
  Group group;
  std::uint64_t start_time = 0;  // as in Description
  bool is_alive = false;         // when it was last read
};

// What collectors look for among all processes.
enum class Sought { gpu_files, perfdata_files, batch_tasks };

class ProcessTable {
 public:
  ProcessTable(const Roots& roots, const WorkloadSettings& settings)
      : procfs_(roots.procfs), namer_(roots, settings) {}

  // A process that has just ended keeps its name, for its last use. `client` is any text that
  // changes when the pid passes to another process, and lets an old name be read less often.
  Process identify(Pid pid, Instant now, std::string_view client = {});
  bool follows_a_command() const { return namer_.follows_a_command(); }

  struct Look {
    Pid pid{};
    bool predates_exporter = false;
    Seconds age{};           // since it was first listed; very long if it was there at the start
    std::uint64_t mark = 0;  // the caller's own, kept from one look to the next
    std::size_t among = 0;   // how many processes there are
    Seconds next_in{};       // for the caller to set
  };
  struct Round {
    Instant stale_before = Instant::min();  // any that was last looked at before this is due too
    // Past this many, those go first that have gone unseen for the largest part of their lives.
    std::size_t most_looks = std::numeric_limits<std::size_t>::max();
  };

  // One round of a search: calls `look` for each process that is due. Returns how many processes it
  // had to list. Linux only.
  std::size_t search(Sought sought, Instant now, const Round& round,
                     const std::function<void(Look&)>& look);
  // As of the latest round of any search. Among thousands, one that has ended may stay for two
  // minutes.
  bool lists(Pid pid);

 private:
  static constexpr std::size_t searches = 3;

  struct Name {
    Process process;
    Instant young_until;
    Instant read_at;
    Instant asked_at;
  };
  // The name by which a process was first known, which stands until it runs another program.
  struct Title {
    std::uint64_t start_time = 0;
    std::uint64_t image = 0;
    std::string text;
    bool is_of_command = false;
    Instant asked_at;
  };
  struct Entry {
    Pid pid{};
    std::uint64_t inode = 0;  // of its folder: a new process with an old pid has another
    std::optional<Instant> born_at;
    bool is_of_command = false;  // and so due in every round
    std::array<Instant, searches> looked_at{};
    std::array<Instant, searches> due{};
    std::array<std::uint64_t, searches> marks{};
  };

  void keep_title(Pid pid, Description& process, Instant now);
  // Returns how many processes it had to list.
  std::size_t relist(Instant now, std::optional<Instant> last_round);
  Entry entry_for(const ProcessEntry& listed, Instant now);
  Entry* find(Pid pid);

  const Path procfs_;
  ProcessNamer namer_;

  // Two locks, so that listing, which is slow, holds up no name. Looks hold neither.
  std::mutex names_mutex_;
  std::unordered_map<std::uint64_t, Name> names_;  // by pid and client
  std::unordered_map<Pid, Title> titles_;
  Instant pruned_at_;

  std::mutex list_mutex_;
  std::vector<Entry> entries_;  // sorted by pid
  std::optional<Instant> listed_at_;
  Instant all_listed_at_;
  std::optional<long> offset_;
  std::optional<Census> census_;
  std::array<std::optional<Instant>, searches> last_rounds_;
};

// Gives a group to each client of a reading that has only a pid.
void name_clients(Event& event, ProcessTable& processes);

}  // namespace gputally
