#include "workloads/process_table.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "tests/fakes/processes.h"
#include "tests/support/check.h"

namespace gputally::test {
namespace {

Instant at(double seconds) { return after(Instant{std::chrono::hours(1)}, Seconds{seconds}); }

struct MadeUpProc {
  // How many processes one round looks at, each of which is due again at once.
  std::size_t count_at(double seconds, Sought sought = Sought::gpu_files) {
    std::size_t count = 0;
    table.search(sought, at(seconds), {}, [&](ProcessTable::Look& /*due*/) { ++count; });
    return count;
  }

  void pose_as_namespace_of(int pid, const std::string& load) const {
    tree.write("proc/loadavg", load);
    std::filesystem::create_symlink(std::to_string(pid), tree.root() / "proc/self");
  }

  Tree tree;
  ProcessTable table{tree.roots(), {}};
};

}  // namespace

TEST_CASE_METHOD(MadeUpProc,
                 "searches of one tick share a list of processes, and those of the next do not") {
  CHECK(count_at(0) == 0);
  add_process(tree, 1, "a");
  CHECK(count_at(2) == 1);
  add_process(tree, 2, "b");
  CHECK(count_at(2.01, Sought::perfdata_files) == 1);
  CHECK(count_at(2.02, Sought::perfdata_files) == 2);
  add_process(tree, 3, "c");
  CHECK(count_at(4) == 3);
}

TEST_CASE_METHOD(
    MadeUpProc,
    "processes are listed again once one has started or ended, or after half a minute") {
  pose_as_namespace_of(::getpid(), "0.10 0.30 0.41 2/129 500\n");
  CHECK(count_at(0) == 0);
  add_process(tree, 1, "a");
  tree.write("proc/loadavg", "0.11 0.30 0.41 1/129 500\n");
  CHECK(count_at(2) == 0);
  tree.write("proc/loadavg", GENERATE("0.11 0.30 0.41 1/129 501\n", "0.11 0.30 0.41 1/128 500\n"));
  CHECK(count_at(4) == 1);
  add_process(tree, 2, "b");
  CHECK(count_at(34) == 2);
}

TEST_CASE_METHOD(MadeUpProc, "a load file that cannot tell of new processes is not trusted") {
  SECTION("it never changes") { pose_as_namespace_of(::getpid(), "0.00 0.00 0.00 0/0 0\n"); }
  SECTION("it is another namespace's") {
    pose_as_namespace_of(::getpid() + 1, "0.10 0.30 0.41 2/129 500\n");
  }
  CHECK(count_at(0) == 0);
  add_process(tree, 1, "a");
  CHECK(count_at(2) == 1);
}

TEST_CASE_METHOD(MadeUpProc, "each search keeps its own pace and marks") {
  add_process(tree, 100, "old");
  std::vector<std::pair<Pid, std::uint64_t>> seen;
  const auto round = [&](double seconds) {
    seen.clear();
    table.search(Sought::gpu_files, at(seconds), {}, [&](ProcessTable::Look& due) {
      seen.emplace_back(due.pid, due.mark++);
      due.next_in = Seconds{due.age < Seconds{5} ? 0 : 50};
    });
    return seen;
  };
  round(0);
  round(1);
  add_process(tree, 7, "new");
  CHECK(round(2) == decltype(seen){{Pid{7}, 0}});
  CHECK(round(8) == decltype(seen){{Pid{7}, 1}});
  CHECK(round(9).empty());
  CHECK(count_at(9, Sought::perfdata_files) == 2);
  CHECK(round(52) == decltype(seen){{Pid{100}, 2}});
}

TEST_CASE_METHOD(MadeUpProc,
                 "a search that may take few looks takes the young first, and all in turn") {
  std::string seen;
  const auto round = [&](double seconds, ProcessTable::Round limits) {
    table.search(Sought::gpu_files, at(seconds), limits, [&](ProcessTable::Look& due) {
      seen += to_string(due.pid) + " ";
      due.next_in = std::chrono::hours(1);
    });
  };
  for (const unsigned pid : {50U, 52U}) add_process(tree, pid, "old");
  round(0, {});
  add_process(tree, 7, "young");
  round(2, {});
  seen.clear();
  for (const double seconds : {10, 11, 12, 13}) round(seconds, {at(9), 1});
  CHECK(seen == "7 52 50 ");
}

TEST_CASE("among many real processes, new ones are found without listing them all") {
  if (!take_census("/proc")) {
    std::puts("SKIPPED: this kernel does not tell its newest pid");
    return;
  }
  struct Sleepers {
    void add(int count) {
      for (int i = 0; i < count; ++i) {
        const pid_t pid = ::fork();
        if (pid == 0) ::_exit(::poll(nullptr, 0, 60'000));
        if (pid > 0) pids.push_back(pid);
      }
    }
    ~Sleepers() {
      for (const pid_t pid : pids) ::kill(pid, SIGKILL), ::waitpid(pid, nullptr, 0);
    }
    std::vector<pid_t> pids;
  } sleepers;
  ProcessTable table({}, {});
  std::set<Pid> seen;
  const auto round = [&](double seconds) {
    return table.search(Sought::gpu_files, at(seconds), {},
                        [&](ProcessTable::Look& due) { seen.insert(due.pid); });
  };
  sleepers.add(400);
  std::size_t fewest = round(0);
  CHECK(fewest > 400);
  for (const double seconds : {0.5, 1.0, 1.5}) {  // pids may wrap in one of them
    sleepers.add(20);
    fewest = std::min(fewest, round(seconds));
    for (const pid_t pid : sleepers.pids) CHECK(seen.contains(static_cast<Pid>(pid)));
  }
  CHECK(fewest < 300);
}

TEST_CASE_METHOD(MadeUpProc, "a process keeps its first name until it runs another program") {
  const auto name_at = [&](double seconds, const std::string& title, const std::string& stack) {
    tree.write("proc/7/stat",
               "7 (" + title + ") S 1 0 0 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 5 0 0 0 1 1 " + stack);
    return table.identify(Pid{7}, at(seconds), title).group->process;
  };
  CHECK(name_at(0, "sh", "100") == "sh");
  CHECK(name_at(1, "python", "200") == "python");
  for (int step = 2; step < 100; ++step)
    CHECK(name_at(step, "step " + std::to_string(step), "200") == "python");
}

TEST_CASE_METHOD(MadeUpProc, "an ended process keeps its name for every collector, for a while") {
  add_process(tree, 7, "job");
  CHECK(table.identify(Pid{7}, at(0)).is_alive);
  tree.remove("proc/7");
  const Process ended = table.identify(Pid{7}, at(2));
  CHECK(ended.group->process == "job");
  CHECK_FALSE(ended.is_alive);
  for (const double seconds : {15, 30, 45}) table.identify(Pid{8}, at(seconds));
  CHECK(table.identify(Pid{7}, at(46)).group->process == "(unknown)");
}

}  // namespace gputally::test
