#include "tests/engine/server.h"

namespace gputally::test {

TEST_CASE("waiting in line is no fault and no gap, and the dear readings come too") {
  // A tick, a full reading and a background one of an H100, at 3 ms a call.
  Server server(64);
  server.read_seconds = {{Depth::tick, 0.036}, {Depth::full, 0.1}};
  server.background_seconds = 0.25;
  const std::string all_up(64, '1');
  REQUIRE(server.seconds_until(all_up) < 30);
  server.run_for(60);
  const Page before = server.page();
  const Instant start = server.now();
  for (int scrape = 0; scrape < 40; ++scrape) {
    server.run_for(13);
    REQUIRE(server.ups() == all_up);
  }
  const Page after = server.page();
  const double seconds = Seconds(server.now() - start).count();
  for (int card = 0; card < 64; ++card) {
    const auto rise = [&](const std::string& family) {
      return Server::of(after, family, card) - Server::of(before, family, card);
    };
    CHECK(rise("gpu_busy_seconds_total") == Approx(seconds / 2).epsilon(0.02));
    CHECK(rise("gpu_energy_joules_total") == Approx(seconds * Server::watts).epsilon(0.02));
  }
  CHECK(after.count("gpu_temperature_celsius") == 64);
  CHECK(after.count("gpu_memory_row_remap_pending") == 64);
  CHECK(after[R"(gputally_source_read_failures_total{source="vendor"})"] == 0);
  CHECK(server.logged("cannot read") == 0);
}

TEST_CASE("a scrape reads a settled probe no more, until a tick finds a change") {
  VirtualRuntime runtime;
  bool is_settled = true;
  int full_reads = 0;
  runtime.add(scripted_device("g", {[&](Depth depth, Reading& out) {
                                full_reads += depth == Depth::full ? 1 : 0;
                                out.is_settled = is_settled;
                              }}));
  for (int i = 0; i < 3; ++i) runtime.scrape(), runtime.tick();
  CHECK(full_reads == 1);
  is_settled = false;
  runtime.tick();
  runtime.scrape();
  CHECK(full_reads == 2);
}

TEST_CASE_METHOD(Server, "a card that is late for a hasty scrape is down in it, with no gauges") {
  run_for(5);
  faults[{0, Site::main}] = hang;
  const Page hasty(view(Seconds{0.5}), true);
  CHECK(of(hasty, "gpu_up", 0) == 0);
  CHECK_FALSE(hasty.has(R"(gpu_temperature_celsius{gpu="g100"})"));
  CHECK(of(hasty, "gpu_energy_joules_total", 0) > 0);
  CHECK(of(hasty, "gpu_up", 1) == 1);
}

}  // namespace gputally::test
