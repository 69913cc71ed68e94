#include "tests/collectors/drm/desktop.h"

namespace gputally::test {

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
  CHECK(scrape().count("gpu_process_memory_used") == 1);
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

TEST_CASE_METHOD(Desktop, "a card's virtual functions are one GPU, with the clients of them all") {
  plug_card("i915");
  const Path physical = device;
  for (const char* slot : {"04", "05"}) {
    plug_card("i915", slot);
    tree.link(device / "physfn", physical);
  }
  add_process(tree, 5, "ffmpeg");
  hold(5, 3, 1, "drm-pdev: 0000:04:00.0\ndrm-resident-system0: 1 KiB", 1);
  hold(5, 4, 1, "drm-pdev: 0000:05:00.0\ndrm-resident-system0: 2 KiB", 2);
  CHECK(start(true).count("gpu_up") == 1);
  CHECK(scrape(true)[R"(gpu_up{gpu="0000:03:00.0"})"] == 1);
  CHECK(memory("ffmpeg", "system") == 3072);
}

TEST_CASE_METHOD(Desktop, "a process whose main thread has ended is found by another thread") {
  plug_card("amdgpu");
  tree.write("proc/5/stat", "5 (server) Z 1 0 0 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 1 0 0\n");
  tree.write("proc/5/task/5/stat", "");
  tree.link("proc/5/task/9/fd/3", "/dev/dri/renderD128");
  tree.write("proc/5/task/9/fdinfo/3", "drm-client-id: 1\ndrm-memory-vram: 2 KiB\n");
  start();
  CHECK(memory("server") == 2048);
}

}  // namespace gputally::test
