#include <fmt/format.h>

#include "tests/collectors/drm/machine.h"
#include "tests/fakes/processes.h"

namespace gputally::test {
namespace {

struct Desktop : Machine {
  Desktop() { workloads.enabled = true; }

  void plug_card(const std::string& driver, const std::string& slot = "03") {
    plug_pci(driver, "1002:73BF", {{fmt::format("drm/renderD{}/dev", 128 + cards), ""}},
             "pci0000:00/0000:" + slot + ":00.0");
  }

  void hold(unsigned pid, unsigned descriptor, unsigned client, const std::string& statistics,
            unsigned card = 0) const {
    open_file(tree, pid, descriptor, fmt::format("/dev/dri/renderD{}", 128 + card),
              fmt::format("pos:\t0\ndrm-driver:\tx\ndrm-client-id:\t{}\n{}\n", client, statistics));
  }

  static std::string render(double seconds) {
    return fmt::format("drm-engine-gfx:\t{:.0f} ns", seconds * 1e9);
  }

  double busy(const std::string& process, const std::string& engine = "render") {
    return scrape()[fmt::format(R"(gpu_process_busy_seconds_total{{engine="{}",process="{}"}})",
                                engine, process)];
  }
  double memory(const std::string& process, const std::string& pool = "vram") {
    return scrape()[fmt::format(R"(gpu_process_memory_used_bytes{{pool="{}",process="{}"}})", pool,
                                process)];
  }
};

}  // namespace

TEST_CASE_METHOD(Desktop, "a shared client counts once, for the oldest process that is no broker") {
  plug_card("amdgpu");
  add_process(tree, 9, "systemd-logind", 1);
  add_process(tree, 300, "compositor", 50);
  add_process(tree, 20, "sleep", 900);
  const auto show = [&](double seconds) {
    for (const unsigned pid : {9U, 300U, 20U}) {
      for (const unsigned descriptor : {4U, 5U})
        hold(pid, descriptor, 1, render(seconds) + "\ndrm-memory-vram: 2 KiB");
    }
  };
  show(100);
  start();
  show(100.5);
  tick();
  CHECK(busy("compositor") == 0.5);
  CHECK(memory("compositor") == 2048);
  CHECK(scrape().count("gpu_process_busy") == 1);
}

TEST_CASE_METHOD(
    Desktop,
    "a process that renames itself stays one group, and a reused pid is followed at once") {
  plug_card("amdgpu");
  add_process(tree, 7, "first", 1);
  hold(7, 3, 1, "drm-memory-vram: 1 KiB");
  start();
  tick(30);
  add_process(tree, 7, "renamed", 1);
  tick(12);
  CHECK(memory("first") == 1024);

  add_process(tree, 7, "another", 99);
  hold(7, 3, 2, "drm-memory-vram: 2 KiB");
  tick();
  CHECK(memory("another") == 2048);
}

TEST_CASE_METHOD(Desktop, "a process that ends in mid-reading keeps its name, but not for others") {
  plug_card("amdgpu");
  add_process(tree, 7, "job");
  hold(7, 3, 1, render(1));
  start();
  hold(7, 3, 1, render(1.5));
  tree.write("proc/7/stat", "");
  tick();
  CHECK(busy("job") == 0.5);
  CHECK(scrape().count("gpu_process_busy") == 1);

  hold(7, 3, 2, "drm-memory-vram: 2 KiB");
  tick();
  CHECK(memory("(unknown)") == 2048);
}

TEST_CASE_METHOD(Desktop, "one client id on two cards is two clients") {
  plug_card("i915");
  plug_card("i915", "04");
  add_process(tree, 5, "game");
  hold(5, 3, 1, "drm-resident-local0: 1 MiB", 0);
  hold(5, 4, 1, "drm-resident-local0: 77\ndrm-total-local0: 9 MiB", 1);
  const auto page = start(true);
  CHECK(page[R"(gpu_process_memory_used_bytes{gpu="0000:03:00.0",pool="vram",process="game"})"] ==
        1 << 20);
  CHECK(page[R"(gpu_process_memory_used_bytes{gpu="0000:04:00.0",pool="vram",process="game"})"] ==
        77);
}

TEST_CASE_METHOD(Desktop,
                 "a starting process shows within 5 s, any other within 60 s, with all its time") {
  plug_card("amdgpu");
  add_process(tree, 27, "daemon");
  open_file(tree, 27, 0, "/dev/null", "");
  start();
  hold(27, 8, 1, render(20));
  add_process(tree, 28, "game");
  tick(3);
  hold(28, 8, 2, render(0.5));
  tick();
  CHECK(busy("game") == 0.5);
  tick(52);
  CHECK(busy("daemon") == 20);
  CHECK(scrape()["gpu_utilization_peak_ratio"] <= 1);
}

TEST_CASE_METHOD(Desktop, "processes that vanish or reuse a descriptor are routine") {
  plug_card("amdgpu");
  for (const unsigned pid : {1U, 2U, 3U}) {
    add_process(tree, pid, "p" + std::to_string(pid));
    hold(pid, 8, pid, "drm-memory-vram: 1 KiB");
  }
  start();
  tree.remove("proc/1");
  tree.write("proc/2/fdinfo/8", "pos:\t0\nflags:\t02\n");
  tree.remove("proc/3/stat");
  tick();
  CHECK(scrape().count("gpu_process_memory") == 1);
  CHECK(memory("p3") == 1024);
}

TEST_CASE_METHOD(Desktop, "the old amdgpu format gives memory and no false busy time") {
  plug_card("amdgpu");
  add_process(tree, 5, "old");
  for (const unsigned descriptor : {3U, 4U}) {
    open_file(tree, 5, descriptor, "/dev/dri/renderD128",
              "pdev:\t0000:03:00.0\npasid:\t9\nvram mem:\t10 kB\ngfx0:\t70.59%\n");
  }
  CHECK(start().count("gpu_process_busy") == 0);
  CHECK(memory("old") == 10240);
}

TEST_CASE_METHOD(Desktop,
                 "xe without privileges gets busy time from cycles, and is never woken for it") {
  plug_card("xe");
  add_process(tree, 5, "ffmpeg");
  const auto show = [&](unsigned cycles, unsigned total) {
    hold(5, 3, 1,
         fmt::format("drm-cycles-vcs: {}\ndrm-total-cycles-vcs: {}\ndrm-engine-capacity-vcs: 2",
                     cycles, total));
  };
  set({{"power/runtime_status", "suspended"}});
  show(4000, 10'000);
  CHECK(start().count("gpu_process") == 0);
  tick(2);
  set({{"power/runtime_status", "active"}});
  tick();
  show(5200, 11'000);
  tick();
  CHECK(busy("ffmpeg", "video") == near(1.2));
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(0.6));
  CHECK(page["gpu_idle_seconds_total"] == near(2.4));
  CHECK(page["gpu_utilization_ratio"] == near(0.6));
}

TEST_CASE_METHOD(Desktop, "a Mali with profiling off is not shown as idle") {
  plug("platform/fb000000.gpu", "DRIVER=panthor\n", {{"profiling", "1\n"}});
  add_process(tree, 5, "game");
  hold(5, 3, 1, "drm-engine-panthor: 0 ns\ndrm-total-memory: 4 KiB");
  const auto page = start();
  CHECK(page.count("gpu_process_busy") + page.count("gpu_busy") == 0);
  CHECK(page.has(R"(gputally_missing_info{what="busy time",cause="denied"})"));
  CHECK(memory("game", "system") == 4096);
  set({{"profiling", "3\n"}});
  tick();
  CHECK(busy("game") == 0);
}

TEST_CASE_METHOD(Desktop,
                 "ROCm's memory is the larger of two views, and occupancy shares the time") {
  plug_card("amdgpu");
  const Path kfd = "sys/class/kfd/kfd";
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
  CHECK(start().count("gpu_process_memory") == 2);
  tree.write(kfd / "proc/5/sdma_41", "9250000\n");
  tick(2);
  CHECK(memory("p5") == 8192);
  CHECK(busy("p5", "compute") == near(1.5));
  CHECK(busy("p6", "compute") == near(0.5));
  CHECK(busy("p5", "copy") == 0.25);
  CHECK_FALSE(scrape().has("gpu_busy_seconds_total"));
}

}  // namespace gputally::test
