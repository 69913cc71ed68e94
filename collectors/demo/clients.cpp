#include "collectors/demo/clients.h"

#include <fmt/format.h>

#include "model/vocabulary.h"

namespace gputally::demo {
namespace {

struct Program {
  Workload workload;
  double share;  // of the GPU's busy time
  double memory_share;
};

Workload pod(const char* process, const char* team, const char* name, unsigned number) {
  return {.process = process,
          .container_id = fmt::format("{:064x}", number),
          .pod_namespace = team,
          .pod = name,
          .pod_uid = fmt::format("00000000-0000-4000-8000-{:012x}", number),
          .container = "main"};
}

std::vector<Program> programs_on(const Model& model) {
  if (model.kind != Kind::server) {
    return {{model.vendor == "intel" ? Workload{.process = "ffmpeg",
                                                .container_id = std::string(64, 'c'),
                                                .container = "jellyfin"}
                                     : Workload{.process = "blender"},
             0.85, 0.8},
            {{.process = "compositor"}, 0.1, 0.1}};
  }
  if (model.vendor == "amd") return {{{.process = "gmx_mpi", .slurm_job = "48213"}, 0.97, 0.95}};
  return {{pod("python3", "research", "train-0", 1), 0.7, 0.55},
          {pod("vllm", "serving", "chat-6d5f8", 2), 0.27, 0.25},
          {pod("python3", "research", "notebook-0", 3), 0, 0.15}};
}

}  // namespace

std::vector<Client> simulate_clients(const Model& model, const WorkloadSettings& settings,
                                     double load, double busy_seconds) {
  const std::string engine(model.kind == Kind::server ? engine::compute : engine::render);
  const double used_mib = model.memory_gib * 1024 * (0.1 + 0.75 * load);
  std::vector<Client> clients;
  for (auto& [workload, share, memory_share] : programs_on(model)) {
    const auto number = 4000 + 100 * (&model - machine.data()) + std::ssize(clients);
    if (settings.pid_label) workload.pid = std::to_string(number);
    if (settings.user_label) workload.user = "demo";
    clients.push_back(
        {.id = std::to_string(clients.size()),
         .group = Group(std::move(workload)),
         .counters = {{engine, static_cast<std::uint64_t>(busy_seconds * share * 1e9)}},
         .memory_bytes = {{model.kind == Kind::integrated ? "system" : "vram",
                           std::floor(used_mib * memory_share) * (1U << 20U)}}});
    if (model.vendor == "nvidia") {
      Client& client = clients.back();
      client.partition_bytes[std::to_string(clients.size())] = client.memory_bytes.at("vram");
    }
  }
  return clients;
}

// The pods hold a slice each, and the job a whole GPU.
std::vector<Holding> simulate_holdings() {
  std::vector<Holding> holdings;
  for (const Model& model : machine) {
    int slice = 0;
    for (const auto& [is, share, memory_share] : programs_on(model)) {
      if (!is.pod.empty()) {
        holdings.push_back(
            {.scheduler = "kubernetes",
             .device = fmt::format("demo-slice-{}", ++slice),
             .holder = {
                 .pod_namespace = is.pod_namespace, .pod = is.pod, .container = is.container}});
      } else if (!is.slurm_job.empty()) {
        holdings.push_back({.scheduler = "slurm",
                            .device = std::string(model.gpu),
                            .holder = {.slurm_job = is.slurm_job},
                            .account = "chemistry",
                            .slurm_partition = "gpu"});
      }
    }
  }
  return holdings;
}

}  // namespace gputally::demo
