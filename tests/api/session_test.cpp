#include "gputally/session.h"

#include <atomic>
#include <thread>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "host/text.h"
#include "tests/fakes/tree.h"
#include "tests/support/check.h"

namespace gputally::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* radeon = "0000:03:00.0";

struct OneCard {
  OneCard() {
    set("uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:03:00.0");
    set("product_name", "Radeon \"X\"");
    set("gpu_busy_percent", "25");
    set("mem_info_vram_used", "4096");
    set("mem_info_gtt_used", "8192");
    set("hwmon/hwmon0/temp1_input", "56000");
    set("hwmon/hwmon0/power1_average", "36000000");
    set("hwmon/hwmon0/freq1_input", "500000000");
    set("hwmon/hwmon0/freq1_label", "sclk");
    set("hwmon/hwmon0/fan1_input", "900");
    tree.link("devices/0000:03:00.0/drm/card0/device", "devices/0000:03:00.0");
    tree.link("class/drm/card0", "devices/0000:03:00.0/drm/card0");
  }

  void set(const std::string& name, const std::string& text) const {
    tree.write("devices/0000:03:00.0/" + name, text);
  }

  Monitor monitor() const {
    return Monitor({.sample_interval = 20ms,
                    .collectors = {{"nvml", false}},
                    .workloads = false,
                    .sysfs = tree.root()});
  }

  Tree tree;
};

TEST_CASE("a session gives what the card gives, and nothing for the rest") {
  const OneCard card;
  const auto gpus = card.monitor().gpus();
  REQUIRE(gpus.size() == 1);
  CHECK(gpus[0].id == radeon);
  CHECK(gpus[0].model == "Radeon \"X\"");
  Session session = card.monitor().open(radeon);  // it outlives its monitor
  CHECK(session.vram_used_bytes() == 4096U);
  CHECK(session.shared_memory_used_bytes() == 8192U);
  CHECK(session.temperature_celsius() == 56);
  CHECK(session.power_watts() == 36);
  CHECK(session.core_clock_hertz() == 5e8);
  CHECK(session.fan_speed_rpm() == 900);
  CHECK_FALSE(session.memory_clock_hertz());
  CHECK_FALSE(session.fan_speed_ratio());
}

TEST_CASE("each session keeps its own baseline") {
  const OneCard card;
  const Monitor monitor = card.monitor();
  Session early = monitor.open(radeon);
  CHECK_FALSE(early.utilization_ratio());
  const auto start = early.active_ticks();
  REQUIRE(eventually([&] { return early.active_ticks() > *start + 50ms; }));
  CHECK(early.idle_ticks() > early.active_ticks());

  card.set("gpu_busy_percent", "100");
  REQUIRE(eventually([&] {
    const auto idle = early.idle_ticks();
    std::this_thread::sleep_for(300ms);
    return early.idle_ticks() == idle;
  }));
  Session late = monitor.open(radeon);
  CHECK_FALSE(late.utilization_ratio());
  CHECK(eventually([&] { return late.utilization_ratio() == 1; }));
  const double mixed = early.utilization_ratio().value();
  CHECK((mixed > 0.25 && mixed < 1));
}

TEST_CASE("a lost GPU gives no gauges, and its ticks stand") {
  const OneCard card;
  Session session = card.monitor().open(radeon);
  const auto before = session.active_ticks();
  card.tree.remove("class/drm/card0");
  card.tree.remove("devices");
  REQUIRE(eventually([&] { return !session.power_watts(); }));
  CHECK_FALSE(session.utilization_ratio());
  CHECK(session.active_ticks() >= before);
}

TEST_CASE("closing may be repeated, also while other threads read") {
  Session session = Monitor({.sample_interval = 10ms, .demo = true}).open("apple-gpu");
  std::atomic<int> reads = 0;
  std::atomic<int> falls = 0;
  std::atomic<int> refusals = 0;
  const auto read_until_closed = [&] {
    try {
      for (auto last = session.active_ticks();; ++reads) {
        const auto now = session.active_ticks();
        if (now < std::exchange(last, now)) ++falls;
        std::this_thread::sleep_for(1ms);
      }
    } catch (const SessionClosed&) {
      ++refusals;
    }
  };
  {
    const std::jthread first(read_until_closed);
    const std::jthread second(read_until_closed);
    CHECK(eventually([&] { return reads > 100; }));
    CHECK_FALSE(session.is_closed());
    session.close();
    session.close();
  }
  CHECK(session.is_closed());
  CHECK(falls == 0);
  CHECK(refusals == 2);
}

TEST_CASE("bad arguments are refused") {
  CHECK_THROWS_AS(Monitor({.demo = true}).open("0000:99:00.0"), std::out_of_range);
  CHECK_THROWS_AS(Monitor({.demo = true}).open(""), std::out_of_range);
  CHECK_THROWS_AS(Monitor({.sample_interval = 0ms}), std::invalid_argument);
  CHECK_THROWS_AS(Monitor({.collectors = {{"nvidia", true}}}), std::invalid_argument);
}

TEST_CASE("the collectable serializes with prometheus-cpp") {
  const auto page_of = [](const Monitor& monitor) {
    return prometheus::TextSerializer().Serialize(monitor.collectable()->Collect());
  };
  const OneCard card;
  const auto page = page_of(card.monitor());
  CHECK(contains(page, R"(gpu_info{gpu="0000:03:00.0",model="Radeon \"X\"")"));
  CHECK(contains(page, "# TYPE gpu_busy_seconds_total counter"));
  CHECK(contains(page, R"(gpu_temperature_celsius{gpu="0000:03:00.0",sensor="core"} 56)"));
  CHECK(contains(page, R"(gputally_source_up{source="drm"} 1)"));
  CHECK(!contains(page, "\nprocess_"));
  const auto demo = page_of(Monitor({.demo = true}));
  CHECK(contains(demo, "# TYPE jvm_gc_collection_seconds summary"));
  CHECK(contains(demo, R"(main="inference-gateway.jar"} 0.3)"));
}

TEST_CASE("a collectable and its monitor keep each other alive") {
  std::optional monitor(Monitor({.demo = true}));
  const std::weak_ptr<prometheus::Collectable> as_exposer_holds_it = monitor->collectable();
  auto collectable = as_exposer_holds_it.lock();
  REQUIRE(collectable);
  monitor.reset();
  CHECK(!collectable->Collect().empty());
  collectable.reset();
  CHECK(as_exposer_holds_it.expired());
}

}  // namespace
}  // namespace gputally::test
