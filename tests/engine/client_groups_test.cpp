#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

struct SharedGpu : VirtualRuntime {
  SharedGpu() : VirtualRuntime(in_step(3)) {
    add(scripted_device("g", {.read = [this](Depth, Reading& out) {
                          out.gauge("gpu_utilization_ratio", {}, utilization);
                          out.counter("gpu_energy_joules_total", {}, joules, {});
                        }}));
    Device lane = scripted_device("g", {.read = [this](Depth, Reading& out) {
                                    if (!clients_readable) return;
                                    out.clients.emplace();
                                    for (const auto& [id, client] : clients)
                                      out.clients->push_back(client);
                                  }});
    lane.lane = Lane::background;
    add(lane);
    tick();
  }

  Client& start(const std::string& id, const std::string& process) {
    return clients[id] = {.id = id, .group = Group({.process = process}), .counters = {{"render"}}};
  }
  void work(const std::string& id, double seconds) {
    clients.at(id).counters[0].raw += static_cast<std::uint64_t>(seconds * 1e9);
  }
  void second(std::uint64_t watts) {
    *joules += watts;
    tick();
  }

  double busy(const std::string& process) {
    return scrape()[R"(gpu_process_busy_seconds_total{engine="render",process=")" + process +
                    "\"}"];
  }
  double energy(const std::string& process) {
    return scrape()[R"(gpu_process_estimated_energy_joules_total{process=")" + process + "\"}"];
  }
  double unattributed() { return scrape()["gpu_unattributed_energy_joules_total"]; }

  std::map<std::string, Client> clients;
  bool clients_readable = true;
  std::optional<double> utilization;
  std::optional<std::uint64_t> joules = 0;
};

}  // namespace

TEST_CASE_METHOD(
    SharedGpu, "old clients set a baseline, new ones count from zero, and exits subtract nothing") {
  start("1", "old").predates_exporter = true;
  work("1", 500);
  start("2", "new");
  work("2", 0.5);
  start("3", "new");
  work("3", 0.25);
  tick();
  CHECK(busy("old") == 0);
  CHECK(busy("new") == 0.75);
  clients.erase("2");
  work("1", 0.5);
  tick();
  CHECK(busy("old") == 0.5);
  CHECK(busy("new") == 0.75);
}

TEST_CASE_METHOD(SharedGpu, "a client that dips, or drops out of sight, is not counted again") {
  start("1", "a");
  work("1", 0.5);
  tick();
  Client hidden = clients.extract("1").mapped();
  tick(55);
  hidden.counters[0].raw -= 1000;
  clients["1"] = hidden;
  tick();
  work("1", 0.25);
  tick();
  CHECK(busy("a") == near(0.75 - 1e-6));
}

TEST_CASE_METHOD(SharedGpu, "cycles count once the clock's rate is known, and none are lost") {
  start("1", "a").counters[0] = {"render", 500, 70'000};
  tick();
  clients["1"].counters[0] = {"render", 750, 71'000};
  tick();
  CHECK(busy("a") == near(0.75));
}

TEST_CASE_METHOD(SharedGpu, "energy goes by share of busy time, and idle energy to nobody") {
  start("1", "a"), start("2", "b"), start("3", "idle");
  second(30);
  work("1", 0.6), work("2", 0.2);
  second(200);
  second(30);
  CHECK(energy("a") == near(0.75 * (170 + 0.8 * 30)));
  CHECK(energy("b") == near(0.25 * (170 + 0.8 * 30)));
  CHECK(energy("idle") == 0);
  CHECK(unattributed() == Approx(2.2 * 30));
}

TEST_CASE_METHOD(SharedGpu, "a group carries idle power only for the time that it worked") {
  start("1", "a");
  for (int i = 0; i < 5; ++i) second(30);
  CHECK(scrape()["gpu_idle_power_watts"] == 30);
  work("1", 0.5);
  second(130);
  CHECK(energy("a") == near(100 + 15));
}

TEST_CASE_METHOD(SharedGpu, "a job with no counter is not robbed by a transcoder beside it") {
  utilization = 1;
  start("1", "ffmpeg").counters[0].engine = "decode";
  clients["2"] = {.id = "2", .group = Group({.process = "rocm"}), .shares = {{"compute", {}}}};
  tick(2);
  const auto compute = [&] {
    return scrape()[R"(gpu_process_busy_seconds_total{engine="compute",process="rocm"})"];
  };
  for (int i = 0; i < 5; ++i) work("1", 0.8), tick();
  const double before = compute();
  for (int i = 0; i < 10; ++i) work("1", 0.8), tick();
  CHECK(compute() - before == near(10));

  clients["3"] = {.id = "3", .group = Group({.process = "second"}), .shares = {{"compute", {}}}};
  tick();
  CHECK(scrape().count("gpu_process_busy") == 1);
}

TEST_CASE_METHOD(SharedGpu, "busy time of unseen processes keeps its energy unattributed") {
  utilization = 1;
  start("1", "a");
  tick();
  work("1", 0.25);
  second(400);
  utilization = 0;
  tick(12);
  CHECK(energy("a") == near(100));
  CHECK(unattributed() == near(300));
  CHECK(scrape()["gpu_unattributed_busy_seconds_total"] == near(0.75 + 0.5));
}

TEST_CASE_METHOD(SharedGpu, "while clients cannot be read, energy is not held back for ever") {
  clients_readable = false;
  for (int i = 0; i < 40; ++i) second(10);
  clients_readable = true;
  second(10);
  tick(12);
  CHECK(unattributed() == near(410));
}

TEST_CASE_METHOD(SharedGpu, "a GPU with no energy figure has no false zeros") {
  joules.reset();
  start("1", "a");
  tick();
  const auto page = scrape();
  CHECK(page.count("gpu_process_estimated") + page.count("gpu_unattributed") == 0);
}

TEST_CASE_METHOD(SharedGpu, "groups past the cap are (other) until an ended one has been scraped") {
  for (const std::string name : {"b", "c", "d"}) start(name, name).memory_bytes["vram"] = 1;
  tick();
  for (const std::string name : {"a", "e"}) start(name, name).memory_bytes["vram"] = 10;
  clients.erase("b");
  for (int scrapes = 0; scrapes < 2; ++scrapes) tick(15), scrape();
  auto page = scrape();
  CHECK(page[R"x(gpu_process_memory_used_bytes{pool="vram",process="(other)"})x"] == 20);
  CHECK(page.count("gpu_process_memory_used") == 3);
  CHECK(busy("b") == 0);
  tick(15);
  page = scrape();
  CHECK(page[R"(gpu_process_memory_used_bytes{pool="vram",process="a"})"] == 10);
  CHECK_FALSE(page.has(R"(gpu_process_busy_seconds_total{engine="render",process="b"})"));
}

TEST_CASE_METHOD(SharedGpu, "a GPU was busy for at least as long as its clients prove") {
  CHECK_FALSE(scrape().has("gpu_busy_seconds_total"));
  utilization = GENERATE(std::optional<double>(), std::optional(0.1));
  start("1", "a").counters[0].capacity = 2;
  tick();
  work("1", 1.5);
  tick();
  const auto page = scrape();
  CHECK(page["gpu_busy_seconds_total"] == near(0.75));
  CHECK(page[R"(gpu_engine_busy_seconds_total{engine="render"})"] == 1.5);
}

}  // namespace gputally::test
