#include "runtime/runtime.h"

#include <atomic>
#include <thread>

#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/page.h"

namespace gputally::test {
namespace {

using namespace std::chrono_literals;

// Two GPUs, "a" and "b". The test can hang, remove and rebind "b".
struct Machine {
  explicit Machine(Seconds tick_interval = 20ms) {
    runtime.emplace(std::vector{scripted_source("test", [this](Search&) { return discover(); })},
                    Policy{tick_interval, 20ms},
                    std::make_shared<ProcessTable>(Roots{}, WorkloadSettings{}), nullptr);
    REQUIRE(runtime->wait_for_discovery(20s));
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    hangs = false;
    CHECK(runtime->stop(20s));
  }

  Discovery discover() {
    ++discoveries;
    if (cannot_tell) throw std::runtime_error("too many open files");
    Discovery found{{scripted_device("a", {})}};
    if (!present) return found;
    const Script script{.read = [this](Depth, Reading& out) {
      ++reads;
      while (hangs) std::this_thread::sleep_for(1ms);
      out.gauge("gpu_power_watts", {}, 100);
    }};
    found.devices.push_back({{.gpu = "b"}, std::to_string(instance), [this, script] {
                               ++openings;
                               return std::make_unique<ScriptedProbe>(script);
                             }});
    return found;
  }

  Page scrape(Seconds patience = 2s) { return Page(runtime->scrape({patience}), true); }
  bool b_comes_to(double up) {
    return eventually([&] { return scrape(0.1s)[R"(gpu_up{gpu="b"})"] == up; });
  }
  void wait_for_discoveries() {
    REQUIRE(eventually([&, goal = discoveries + 3] { return discoveries >= goal; }));
  }

  std::atomic<bool> hangs, cannot_tell, present = true;
  std::atomic<int> reads, openings, discoveries, instance;
  std::optional<Runtime> runtime;
};

}  // namespace

TEST_CASE_METHOD(Machine, "a hung GPU is down alone, gets no second thread, and comes back") {
  CHECK(scrape()[R"(gpu_up{gpu="b"})"] == 1);
  hangs = true;
  REQUIRE(b_comes_to(0));
  const int reads_when_stuck = reads;
  CHECK(scrape()[R"(gpu_up{gpu="a"})"] == 1);
  for (const bool listed : {false, true}) {
    present = listed;
    wait_for_discoveries();
  }
  CHECK(reads == reads_when_stuck);
  hangs = false;
  CHECK(b_comes_to(1));
}

TEST_CASE_METHOD(Machine, "a GPU that is removed and plugged in again keeps its totals") {
  const std::string energy = R"(gpu_energy_joules_total{gpu="b"})";
  REQUIRE(eventually([&] { return scrape()[energy] > 0; }));
  present = false;
  REQUIRE(b_comes_to(0));
  const double while_away = scrape()[energy];
  CHECK(while_away > 0);
  present = true;
  REQUIRE(b_comes_to(1));
  CHECK(scrape()[energy] >= while_away);
}

TEST_CASE_METHOD(Machine, "a probe is opened anew only for a new instance") {
  scrape();
  wait_for_discoveries();
  CHECK(openings == 1);
  ++instance;
  CHECK(eventually([&] { return openings == 2; }));
}

TEST_CASE_METHOD(Machine, "a discovery that fails removes no GPU") {
  cannot_tell = true;
  wait_for_discoveries();
  CHECK(scrape()[R"(gpu_up{gpu="b"})"] == 1);
}

TEST_CASE("scrapes at once share one read") {
  Machine machine(24h);
  machine.scrape();
  machine.hangs = true;
  std::this_thread::sleep_for(Policy{}.freshness + 50ms);
  const int before = machine.reads;
  for (int i = 0; i < 5; ++i) machine.scrape(10ms);
  REQUIRE(eventually([&] { return machine.reads > before; }));
  machine.hangs = false;
  REQUIRE(machine.b_comes_to(1));
  CHECK(machine.reads == before + 1);
}

TEST_CASE_METHOD(Machine, "stopping does not wait for a stuck device") {
  hangs = true;
  REQUIRE(b_comes_to(0));
  CHECK_FALSE(runtime->stop(50ms));
}

}  // namespace gputally::test
