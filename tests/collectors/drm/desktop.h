// A machine whose cards have clients.
#pragma once

#include <fmt/format.h>

#include "tests/collectors/drm/machine.h"
#include "tests/fakes/processes.h"

namespace gputally::test {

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

}  // namespace gputally::test
