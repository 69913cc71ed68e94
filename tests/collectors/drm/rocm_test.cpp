#include "tests/collectors/drm/desktop.h"
#include "tests/fakes/scripted_source.h"

namespace gputally::test {
namespace {

constexpr double gib = 1 << 30;
const Path kfd = "sys/class/kfd/kfd";

struct Rocm : Desktop {
  Rocm() {
    plug_card("amdgpu");
    add_node(0);
  }

  void add_node(unsigned partition) const {
    tree.write(kfd / "topology/nodes" / std::to_string(partition + 2),
               {{"gpu_id", std::to_string(40 + partition)},
                {"properties", fmt::format("location_id {}\ndomain 0\ndrm_render_minor {}\n",
                                           768 + partition, 128 + partition)},
                {"mem_banks/0/properties", "heap_type 1\nsize_in_bytes 25769803776\n"}});
  }

  void add_job(unsigned pid, double bytes, unsigned partition = 0) const {
    tree.write(kfd / fmt::format("proc/{}/vram_{}", pid, 40 + partition),
               fmt::format("{:.0f}", bytes));
  }

  double all_memory() {
    double bytes = 0;
    const auto page = scrape();
    for (const auto& [series, value] : page.values())
      bytes += series.starts_with("gpu_process_memory_used_bytes") ? value : 0;
    return bytes;
  }
};

}  // namespace

TEST_CASE_METHOD(Desktop,
                 "ROCm's memory is the larger of two views, and occupancy shares the time") {
  plug_card("amdgpu");
  tree.write(kfd / "topology/nodes", {{"0/gpu_id", "0\n"},
                                      {"0/properties", "location_id 768\ndomain 0\n"},
                                      {"1/gpu_id", "41\n"},
                                      {"1/properties", "location_id 768\ndomain 0\n"},
                                      {"2/gpu_id", "42\n"},
                                      {"2/properties", "location_id 1024\ndomain 0\n"}});
  tree.write(kfd / "proc", {{"5/vram_41", "8192\n"},
                            {"5/stats_41/cu_occupancy", "30\n"},
                            {"5/sdma_41", "9000000\n"},
                            {"6/vram_41", "100\n"},
                            {"6/stats_41/cu_occupancy", "10\n"},
                            {"7/vram_41", "0\n"},
                            {"7/vram_42", "999\n"}});
  for (const unsigned pid : {5U, 6U, 7U}) add_process(tree, pid, "p" + std::to_string(pid));
  hold(5, 3, 1, "drm-memory-vram: 2 KiB");
  CHECK(start().count("gpu_process_memory_used") == 2);
  tree.write(kfd / "proc/5/sdma_41", "9250000\n");
  tick(2);
  CHECK(memory("p5") == 8192);
  CHECK(busy("p5", "compute") == near(1.5));
  CHECK(busy("p6", "compute") == near(0.5));
  CHECK(busy("p5", "copy") == 0.25);
  CHECK_FALSE(scrape().has("gpu_busy_seconds_total"));
}

TEST_CASE_METHOD(Rocm, "on an APU, ROCm's memory counts once and is system memory") {
  set({{"mem_info_vram_total", "536870912\n"}});
  add_job(5, 25258000.0 * 1024);
  add_process(tree, 5, "llama");
  SECTION("with its fdinfo") {
    hold(5, 3, 1, "drm-memory-gtt: 25258000 KiB\ndrm-memory-vram: 5348 KiB");
    start();
    CHECK(memory("llama") == 5348 * 1024);
    CHECK(all_memory() == (25258000.0 + 5348) * 1024);
  }
  SECTION("without") { start(); }
  CHECK(memory("llama", "system") == 25258000.0 * 1024);
}

TEST_CASE_METHOD(Rocm, "in a container, KFD's pids name none of our processes") {
  set({{"gpu_busy_percent", "100\n"}});
  add_process(tree, 1, "python");
  add_process(tree, 7, "bystander");
  hold(1, 3, 1, "drm-memory-vram: 2048 MiB");
  open_file(tree, 1, 4, "/dev/kfd", "");
  add_job(7, 2 * gib);
  start();
  tick(20);
  CHECK(memory("python") == 2 * gib);
  CHECK(all_memory() == 2 * gib);
  CHECK(busy("python", "compute") > 15);

  add_job(90210, 3 * gib);  // of another container, which may be the one at work
  tick(2);
  CHECK(memory("(unknown)") == 3 * gib);
  CHECK(all_memory() == 5 * gib);
  CHECK(scrape().count("gpu_process_busy") == 0);
}

TEST_CASE_METHOD(Rocm, "an Instinct's partitions are slices, with memory, jobs and busy time") {
  set({{"current_compute_partition", "CPX\n"}, {"current_memory_partition", "NPS1\n"}});
  Table table(1, 7, 2208);
  table.set(338, 8);
  for (unsigned partition = 0; partition < 8; ++partition) {
    add_node(partition);
    table.set(344 + 232 * partition, 10ULL * partition, 4);
    table.set(344 + 232 * partition + 96, partition < 2 ? 50 : 0);  // two share a video engine
  }
  set({{"gpu_metrics", table.bytes()}});
  add_process(tree, 5, "vllm");
  add_job(5, 4 * gib, 3);
  tree.link("sys/class/drm/renderD131/device", tree.root() / "sys/devices/platform/amdgpu_xcp_2");
  tree.write("sys/devices/platform/amdgpu_xcp_2/uevent", "");
  start();
  const auto hold = [](Depth, Reading& out) {
    out.holdings = {{.device = "amdgpu_xcp_2", .holder = {.pod = "a"}},
                    {.device = "0000:03:00.0", .holder = {.pod = "b"}}};
  };
  add(scripted_device("", {.read = hold}), "scheduler");
  tick(10);
  const auto page = scrape();
  CHECK(page.has(R"(gpu_allocation_info{partition="3",workload_pod="a"})"));
  CHECK(page.has(R"(gpu_allocation_info{partition="0",workload_pod="b"})"));
  CHECK(page.count("gpu_up") == 1);
  CHECK(page.count("gpu_partition_info") == 8);
  CHECK(page.has(R"(gpu_partition_info{partition="7",profile="cpx_nps1"})"));
  CHECK(page[R"(gpu_partition_memory_size_bytes{partition="3"})"] == 24 * gib);
  CHECK(page[R"(gpu_partition_memory_used_bytes{partition="3"})"] == 4 * gib);
  CHECK(page[R"(gpu_partition_memory_used_bytes{partition="0"})"] == 0);
  CHECK(page[R"(gpu_process_partition_memory_used_bytes{partition="3",process="vllm"})"] ==
        4 * gib);
  CHECK(page[R"(gpu_partition_busy_seconds_total{partition="3"})"] == near(3));
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="video"})"] == near(5));
  CHECK(page[R"(gpu_engine_capacity{engine="video"})"] == 4);

  tree.remove(kfd);
  set({{"current_compute_partition", "SPX\n"}});
  tick(40);
  CHECK(scrape().count("gpu_partition") == 0);
}

TEST_CASE_METHOD(Machine,
                 "partitions are known where KFD refuses, and table 1.9 lists dies alone") {
  Table table(1, 9, 64);
  table.set(4, 2, 4).set(8, 4U << 20U | 40U << 10U | 8U, 8).set(48, 2U << 20U | 42U << 10U | 4U, 8);
  for (unsigned die = 0; die < 8; ++die) table.set(16 + 4 * die, die < 4 ? 100 : 10 * die, 4);
  table.set(56, 20).set(58, 40);
  plug_pci("amdgpu", "1002:74A1",
           {{"current_compute_partition", "DPX\n"}, {"gpu_metrics", table.bytes()}});
  start();
  tick(10);
  const auto page = scrape();
  CHECK(page[R"(gpu_partition_busy_seconds_total{partition="0"})"] == near(10));
  CHECK(page[R"(gpu_partition_busy_seconds_total{partition="1"})"] == near(5.5));
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="video"})"] == near(6));
  CHECK(page.has(R"(gputally_missing_info{what="the memory of some partitions",cause="denied"})"));
}

}  // namespace gputally::test
