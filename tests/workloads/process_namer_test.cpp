#include "workloads/process_namer.h"

#include "tests/fakes/processes.h"
#include "tests/support/check.h"

namespace gputally::test {
namespace {

struct Node {
  Node() {
    add_process(tree, 7, "a) S (b", 4242);
    tree.write("proc/7/cgroup", "0::/kubepods/pod" + pod_uid + "/" + container + "\n");
    tree.write("proc/7/status", "Name:\tx\nUid:\t0\t5\t5\t5\n");
  }

  Workload describe(double at = 0) {
    return namer->describe(Pid{7}, after(start, Seconds{at})).value().workload;
  }

  const std::string container = std::string(64, 'c');
  const std::string pod_uid = "0f3c1a52-9d4e-4b7a-8c21-5e6f7a8b9c0d";
  const Instant start = Clock::now();
  Tree tree;
  std::optional<ProcessNamer> namer{std::in_place, tree.roots(), WorkloadSettings{}};
};

}  // namespace

TEST_CASE_METHOD(Node, "names come from listing the logs") {
  tree.link("log/containers/train-0_team-a_side-car-" + container + ".log", "nowhere");
  tree.write("log/containers/junk.log", "");
  CHECK(describe() == Workload{"a) S (b", container, "team-a", "train-0", pod_uid, "side-car"});
  CHECK(namer->describe(Pid{7}, start).value().start_time == 4242);
}

TEST_CASE_METHOD(Node, "a name that cannot be found loses only its label, until it can") {
  CHECK(describe().container_id == container);
  CHECK(describe().pod.empty());
  tree.write("log/pods/team-a_train-0_" + pod_uid, Files{});
  const auto later = describe(11);
  CHECK(later.pod_namespace + "/" + later.pod + "/" + later.container == "team-a/train-0/");
}

TEST_CASE_METHOD(Node, "an exiting process is described whole or not at all") {
  tree.write("proc/7/stat", "7 (job) R 1 0 0 0 -1 4194308 0 0 0 0 0 0 0 0 20 0 1 0 4242 0 0\n");
  CHECK(describe().pod_uid == pod_uid);
  tree.write("proc/7/cgroup", "0::/kubepods/pod" + pod_uid + "/" + container + " (deleted)\n");
  CHECK_FALSE(namer->describe(Pid{7}, start));
  tree.write("proc/7/cgroup", "4:memory:/\n1:name=systemd:/\n0::/\n");
  CHECK_FALSE(namer->describe(Pid{7}, start));
  add_process(tree, 7, "job");
  CHECK(describe().process == "job");
}

TEST_CASE_METHOD(Node, "pid and user are opt-in") {
  CHECK((describe().pid + describe().user).empty());
  namer.emplace(tree.roots(), WorkloadSettings{.pid_label = true, .user_label = true});
  CHECK(describe().pid + describe().user == "7root");
  tree.write("proc/7/status", "Uid:\t1987654\t5\t5\t5\n");
  CHECK(describe().user == "1987654");
  CHECK_FALSE(namer->describe(Pid{8}, start));
}

}  // namespace gputally::test
