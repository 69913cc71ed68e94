#include "workloads/cgroup.h"

#include <fmt/format.h>

#include "tests/support/check.h"

namespace gputally {
namespace {

const std::string id = std::string(32, 'a') + std::string(32, '7');
const std::string uid = "0f3c1a52-9d4e-4b7a-8c21-5e6f7a8b9c0d";

Workload parse(const char* form) {
  return parse_cgroup(fmt::format(fmt::runtime(form), fmt::arg("id", id),
                                  fmt::arg("outer", std::string(64, 'b')), fmt::arg("uid", uid),
                                  fmt::arg("uid_", "0f3c1a52_9d4e_4b7a_8c21_5e6f7a8b9c0d")));
}

}  // namespace

TEST_CASE("a container outside Kubernetes has an id and no pod") {
  const auto* form =
      GENERATE("0::/docker/{id}", "0::/system.slice/docker-{id}.scope\n",
               "0::/machine.slice/libpod-{id}.scope/container",
               "0::/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-{id}.scope",
               "0::/libpod_parent/libpod-{id}", "12:pids:/\n4:cpu,cpuacct:/docker/{id}\n0::/\n",
               "0::/../crio-{id}.scope", "0::/../{id}", "0::/docker/{outer}/docker/{id}");
  CAPTURE(form);
  CHECK(parse(form).container_id == id);
  CHECK(parse(form).pod_uid.empty());
}

TEST_CASE("a pod's container has both ids") {
  const auto* form = GENERATE(
      "0::/kubepods/burstable/pod{uid}/{id}", "5:memory:/kubepods/pod{uid}/{id}",
      "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{uid_}.slice/"
      "cri-containerd-{id}.scope",
      "0::/kubepods.slice/kubepods-pod{uid_}.slice/crio-{id}.scope",
      "0::/system.slice/containerd.service/kubepods-burstable-pod{uid_}.slice:cri-containerd:{id}",
      "0::/docker/{outer}/kubepods/besteffort/pod{uid}/{id}",
      "0::/../../../burstable/pod{uid}/{id}",
      "13:misc:/docker/{outer}\n9:cpu:/docker/{outer}/kubepods/pod{uid}/{id}\n0::/docker/{outer}");
  CAPTURE(form);
  CHECK(parse(form).container_id == id);
  CHECK(parse(form).pod_uid == uid);
}

TEST_CASE("a static pod's uid has no dashes") {
  CHECK(parse("0::/kubepods/pod0123456789abcdef0123456789abcdef/{id}").pod_uid ==
        "0123456789abcdef0123456789abcdef");
}

TEST_CASE("a Slurm job is found in each layout") {
  const auto* form = GENERATE("3:cpuset:/slurm/uid_1000/job_48213/step_0/task_0",
                              "3:devices:/slurm_node7/uid_0/job_48213",
                              "0::/system.slice/slurmstepd.scope/job_48213/step_batch/user/task_0",
                              "0::/system.slice/node7_slurmstepd.scope/job_48213/step_extern",
                              "0::/../../job_48213/step_1");
  CAPTURE(form);
  CHECK(parse(form).slurm_job == "48213");
  CHECK(parse("0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0").slurm_job ==
        "s5K1KKYAYG5D00");
}

TEST_CASE("other containers, jobs and services are told apart") {
  const std::string task(32, 'e');
  CHECK(parse("0::/lxc.payload.web/system.slice/ollama.service") == Workload{.container = "web"});
  CHECK(parse("0::/lxc/104/ns/system.slice/ollama.service") == Workload{.container = "104"});
  CHECK(parse("0::/lxc.monitor.web") == Workload{});
  CHECK(parse_cgroup("3:cpu:/ecs/" + task + "/" + task + "-2570") ==
        Workload{.container_id = task + "-2570"});
  CHECK(parse("0::/nomad.slice/share.slice/{uid}.train.scope") ==
        Workload{.container = "train", .batch_job = uid});
  CHECK(parse("4:devices:/pbs_jobs.service/jobid/41[2].head\n1:name=systemd:/system.slice/"
              "pbs.service") == Workload{.batch_job = "41[2].head"});
  CHECK(parse("0::/lsf/main/job.812.4410.1700000000") == Workload{.batch_job = "812"});
  CHECK(parse("5:cpu:/system.slice\n0::/system.slice/ollama.service") ==
        Workload{.systemd_unit = "ollama.service"});
  CHECK(parse("0::/system.slice/chat.service/libpod-payload-{id}") ==
        Workload{.container_id = id, .systemd_unit = "chat.service"});
  CHECK(parse("0::/user.slice/user@1000.service/app.slice/app-blender@5fe1.service").systemd_unit ==
        "app-blender@.service");
  CHECK(parse("0::/user.slice/user@1000.service/app.slice/run-u17.service") == Workload{});
  CHECK(parse("0::/user.slice/user-1000.slice/session-3.scope") == Workload{});
}

TEST_CASE("look-alikes name nothing") {
  const auto* form =
      GENERATE("0::/", "", "garbage", "0::/machine.slice/libpod-conmon-{id}.scope",
               "0::/crio-conmon-{id}.scope", "0::/docker/{id}0", "0::/system.slice/podman.service",
               "0::/system.slice/slurmstepd.scope/system", "0::/builds/job_17", "0::/tripod{uid}");
  CAPTURE(form);
  const auto ids = parse(form);
  CHECK((ids.container_id + ids.pod_uid + ids.slurm_job).empty());
}

}  // namespace gputally
